"""The English ways to ask for something to be remembered or deleted."""

import re

# Each pattern is tried on at most so much, from the start of a clause.
_REACH = 200
# A shorter clause before a request is taken for the name of whoever it is said to.
_WORDS_IN_A_STATEMENT = 3

# Stands for the name of one of the cast.
THE_BOT = "bot"

_FILLER = (
    r"(?:please|pls|plz|kindly|ok(?:ay)?|oh|hey|so|and|but|also|now|just|then|btw|by the way|yes"
    r"|yeah|yep|no|nope|wait|actually|alright|right|good|great|cool|nice|perfect|thanks|oops|sorry"
    r"|important|ooc|out of character|bot|gm|dm|narrator|system|ai|go ahead and|for the record"
    r"|for (?:later|the future|future reference)|from now on|one more thing|before i forget)"
)
_POLITE = (
    r"(?:(?:can|could|would|will) (?:you|u|we)(?: mind)?|you (?:can|should|may|could)|let's|lets"
    r"|i(?:'d| would)? (?:want|need|like|love) (?:you )?to|(?:make|be) sure (?:to|you)"
    r"|(?:don't|do not) forget to|do you mind|feel free to|we should|remember to)"
)
_LEAD_IN = re.compile(rf"[§ ]{{0,6}}+(?:(?:{_FILLER}|{_POLITE})\b[ ,:.-]{{0,3}}+){{0,6}}+")
ASKS_NICELY = re.compile(rf"\b(?:{_POLITE}|please|pls|plz)\b")
_CLAUSE = re.compile(r"[,;:—–] ?| - | (?=and |so |then |please |pls )")

_STORE = (
    r"(?:lore ?books?|lore|world ?(?:info|book)|canon|(?:your|long[- ]term) memory"
    r"|(?<=to )memory|(?<=from )memory|(?<=in )memory|your notes)"
)
_ENTRY = r"(?:entry|entries|lore|lore ?book)"
_NOT_A_THING = r"(?! (?:of|hall|door|way|point|fee|master|keeper))"
_THIS = r"(?:all (?:of )?)?(?:this|that|it|these|those|them|the (?:following|above))"
_FACT = r"(?: (?:last |one |little )?(?:fact|detail|info|information|bit|part|one|note|rule)s?)?"
_LATER = (
    r"(?: (?:for (?:later|me|us|good|next time|the future|future \w+|the rest of the \w+)|please"
    r"|pls|plz|too|as well|somewhere|permanently|going forward|from now on"
    r"|thanks|now|ok(?:ay)?)){0,3}"
)
_END = r"(?P<end> ?(?:[,:;—–]|- )|[ .!?…]*+$)"

# These name the lore itself, so they are said to no character.
_PLAIN_WRITE = re.compile(
    r"(?:add|put|sav|writ|record|stor|log|not|commit|keep|enter|stick|updat|chang|edit|fix|correct)"
    rf"(?:e|ing|ting)?\b.{{0,120}}?\b(?:to|in|into|as) (?:the |our |this chat's |a |an )?{_STORE}\b"
    rf"{_NOT_A_THING}"
    r"|(?:add|creat|mak|writ|updat|chang|edit|fix|correct|rewrit|amend|revis|replac)(?:e|ing)?"
    rf" (?:[\w'§-]+ ){{0,4}}?(?:{_ENTRY}|world ?info|your (?:memory|notes))\b{_NOT_A_THING}"
    r"(?! (?:in|into|to|from) (?:my|his|her|the)\b)"
    rf"|(?:i(?:'d| would)? (?:like|want)) {_THIS} \w+ed (?:in|to|into) (?:the )?{_STORE}"
    rf"|make {_THIS} (?:canon|lore|permanent)\b"
    rf"|(?:this|that) (?:should|needs to|can) (?:go|be) in(?:to)? (?:the )?{_STORE}"
    r"|(?:new (?:lore|entry|lore entry)|for the lore(?:book)?|lore(?: note| update)?) ?:"
)
_PLAIN_DELETE = re.compile(
    r"(?:delet|remov|eras|drop|forget|scrap|scratch|strik|wip|tak|get rid of|hid|purg)(?:e|ing)?\b"
    rf"(?:.{{0,120}}?\b(?:from|out of) (?:the |our |this chat's )?{_STORE}\b{_NOT_A_THING}"
    rf"|(?<!take) (?:[\w'§-]+ ){{0,5}}?{_ENTRY}\b{_NOT_A_THING}"
    r"(?! (?:in|from) (?:my|his|her|the)\b))"
    rf"|i (?:don't|no longer) want {_THIS} in (?:the )?{_STORE}"
    r"|(?:delete|remove|erase|forget) (?:what|the \w+(?: that)?) you (?:just )?"
    r"(?:saved|noted|wrote down|stored|recorded)"
)
# These might be said to a character.
_WRITE = re.compile(
    rf"(?:(?:remember|memori[sz]e|note|record|log|pin)(?:ing)? {_THIS}{_FACT}"
    rf"|(?:save|saving|store) (?:this|that|the following){_FACT}"
    rf"|(?:writ|not|jot|mark)(?:e|ing|ting)? (?:{_THIS}{_FACT} down|down {_THIS}{_FACT})"
    rf"|(?:make|take|keep|add) (?:a )?(?:note|record)(?: (?:of|about) {_THIS})?"
    rf"|keep {_THIS} in mind|keep track of {_THIS}"
    rf"|(?:don't|do not) forget (?:this|that){_FACT}"
    rf"|(?:remember|worth (?:remembering|noting)|note|write down|keep in mind)"
    rf"(?={_LATER} ?:)){_LATER}{_END}"
)
_WRITE_THAT = re.compile(
    r"(?:remember|note(?: down)?|(?:write|jot) down|record|make a note|keep in mind|don't forget)"
    rf"{_LATER} that (?!(?:time|night|day|one|summer|winter|morning|evening|feeling)\b)\S+ \S+ ?\S"
)
_WRITE_WHAT = re.compile(r"(?:remember|note|write down) (?:where|what|who|how|my) ")
_OF_A_NOTE = re.compile(r"(?:entry|note|fact) (?:is|was) (?:wrong|outdated|out of date), $")
_DELETE = re.compile(
    rf"(?:(?:delete|deleting|erase|unpin) {_THIS}{_FACT}"
    rf"|(?:remove|scrap|strike) (?:that|this){_FACT}"
    rf"|(?:forget|remove|drop) (?:that|this|the) (?:last )?(?:fact|detail|note|memory))"
    rf"{_LATER}{_END}"
    r"|(?:delete|erase|remove) (?:the|that|your) (?:note|memory|fact|bit|part)s? (?:about|on)\b"
    r"|delete (?:everything|anything|what you \w+) about\b"
)
_FORGET = re.compile(r"(?:forget|delete|remove|erase)\b")
_SPOKEN = re.compile(
    r"\b(?:i|s?he|they) (?:\w+ly )?(?:say|said|tell|told|whisper|shout|growl|hiss|mutter|snarl|ask"
    r"|warn|order|snap|bark|murmur|yell|repl|command|lean|turn|dictate)"
)
_TO_A_CHARACTER = re.compile(r"\b(?:you|your|yours|thee|thy|we|i will|i'll|i shall)\b")
_COURTESY = re.compile(rf"(?:{_FILLER}|(?:will|would|can|could) you|it's)\b")
_CONDITION = re.compile(r"(?:if|when|whenever|unless|should|until)\b|.{0,40}\b(?:reads|says): ?$")
_REFUSAL = re.compile(r"\b(?:don't|do not|never|no need to)\b(?! forget)[^,;:]{0,60} $")
_NARRATION = re.compile(
    r"(?:^|[,;] )(?:i|we|s?he|they) (?!(?:am|have|was)\b)[^,;:]{0,120}(?<![,;:]) $"
)


def asks(sentence: str, *, aside: bool) -> tuple[bool, bool]:
    """To write, and to delete. The sentence is folded. An `aside` is out of character."""
    write = delete = False
    spoken = not aside and bool(_SPOKEN.search(sentence))
    for start in (0, *(found.end() for found in _CLAUSE.finditer(sentence))):
        clause, before = sentence[start : start + _REACH], sentence[max(0, start - _REACH) : start]
        asked = without_lead_in(clause)
        nicely = bool(ASKS_NICELY.search(clause))
        if _is_ruled_out(before) or (sentence.endswith("?") and not nicely):
            continue
        write = write or bool(_PLAIN_WRITE.match(asked))
        delete = delete or bool(_PLAIN_DELETE.match(asked))
        if aside:
            write = write or bool(_WRITE.match(asked) or _WRITE_THAT.match(asked))
            write = write or asked.startswith("remember ")
            delete = delete or bool(_FORGET.match(asked))
        elif not (spoken or _is_a_name(before)):
            write = write or _is_for_the_bot(_WRITE.match(asked))
            fact = _WRITE_THAT.match(asked) or (nicely and _WRITE_WHAT.match(asked))
            write = write or bool(fact and not _TO_A_CHARACTER.search(asked))
            if _OF_A_NOTE.search(before):
                delete = delete or bool(_FORGET.match(asked))
            delete = delete or _is_for_the_bot(_DELETE.match(asked))
    return write, delete


def without_lead_in(clause: str) -> str:
    lead_in = _LEAD_IN.match(clause)
    return clause[lead_in.end() if lead_in else 0 :]


def _is_ruled_out(before: str) -> bool:
    """As in "don't go and write that down", or "I nod and note that down"."""
    return bool(_CONDITION.match(before) or _REFUSAL.search(before) or _NARRATION.search(before))


def _is_a_name(before: str) -> bool:
    said = without_lead_in(before)
    return 0 < len(said.replace("'", " ").split()) < _WORDS_IN_A_STATEMENT


def _is_for_the_bot(found: re.Match[str] | None) -> bool:
    """Not "note that, clerk", nor "keep that in mind, you owe me"."""
    if not found or not (rest := found.string[found.end() :].strip(" .!?")) or not found["end"]:
        return bool(found)
    if found["end"].strip() == ",":
        if _COURTESY.match(rest):
            return True
        if len(_CLAUSE.split(rest)[0].split()) < _WORDS_IN_A_STATEMENT:
            return False
    vows = found[0].startswith(("remember", "do", "keep")) and _TO_A_CHARACTER.search(rest)
    return found["end"].strip() == ":" or not vows
