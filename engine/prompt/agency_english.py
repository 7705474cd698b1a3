"""Reads who does what in a sentence of English narration."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from engine.prompt.agency_moves import DECIDE, MARKS, MOVES, SPEAKER, TELL, THEY, VOICE, YOU, Clause


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_SPEECH = word_set(
    "say ask reply answer respond whisper murmur mutter mumble shout yell call cry exclaim add"
    " tell demand insist declare announce admit confess explain offer suggest protest retort snap"
    " growl hiss stammer stutter blurt begin continue repeat agree plead beg promise warn remark"
    " counter interrupt interject inquire enquire speak state venture manage quip joke tease lie"
    " scream roar bark croak rasp grumble drawl concede assure greet order command urge chime"
    " pipe observe comment note echo breathe spit chirp muse grunt squeak wail snarl sneer purr"
    " prompt query challenge argue boast bellow holler shriek huff whine confirm clarify coax"
    " soothe object reassure taunt gush splutter"
)
_GESTURES = word_set(
    "nod smile grin smirk frown scowl sigh shrug laugh chuckle snort scoff hesitate pause swallow"
    " lean clear shake raise cross fold roll narrow tilt turn look glance point step straighten"
    " grit take meet bow blush rub lower hold"
)
_GOVERNING = word_set(
    "see hear feel notice watch imagine remember recall do can cannot could may might must shall"
    " should will would ll d need want wish hope try expect let have"
)
_PASSIVE = _GOVERNING | word_set(
    "sense smell taste spot glimpse catch find realize realise know think wonder read recognize"
    " recognise listen seem be re wait stumble fall trip collapse stagger slip faint tumble"
)
_IRREGULAR = dict(
    pair.split(":")
    for pair in word_set(
        "said:say told:tell spoke:speak began:begin chose:choose chosen:choose made:make gave:give"
        " took:take shook:shake swore:swear drew:draw struck:strike shot:shoot swung:swing"
        " drove:drive paid:pay bought:buy sold:sell drank:drink ate:eat knelt:kneel fled:flee"
        " left:leave ran:run leapt:leap broke:break tore:tear stole:steal laid:lay threw:throw"
        " went:go came:come thought:think saw:see heard:hear felt:feel found:find knew:know"
        " caught:catch met:meet held:hold slid:slide slew:slay is:be are:be was:be were:be"
        " fell:fall spat:spit crept:creep hid:hide lit:light rode:ride swam:swim wrote:write"
        " has:have had:have does:do did:do lying:lie"
    )
)
_VERBS = _SPEECH | _GESTURES | _PASSIVE | word_set("apologise apologize")
_VERBS |= {word for move in MOVES for word in re.findall("[a-z]{2,}", move.english + move.cues)}
_ENDINGS = [("ies", "y"), ("ied", "y"), ("s", ""), ("es", ""), ("ed", "e"), ("ed", "")]
_ENDINGS += [("ing", "e"), ("ing", "")]

_JOINS = word_set(", ; : — – and but then so yet")
_ADVERBS = word_set(
    "now just still also even already soon finally instead again first next almost both all two"
    " together somehow nevertheless eventually later meanwhile too"
)
_PREPOSITIONS = word_set("after with without in at on for despite against upon by from")
_SUPPOSING = word_set(
    "if unless whether should suppose supposing either maybe perhaps until assuming"
)
_EMBEDDING = word_set(
    "as when while who whom which that because before once since though although where what"
    " whatever whichever however whenever how why or than like"
)
_SUBJECTS = word_set(
    "i he she it they we the a an his her their its your my our this these those there someone"
    " something nothing everyone no one another each"
)
_RECALLING = word_set(
    "remember remembers recall recalls yesterday earlier ago once last when before"
)
_TOKEN = re.compile(rf"[{MARKS}]|[A-Za-z]+(?:['’][a-z]+)?|['’]s\b|\d+|[,;:—–]")
_ADDRESSED = re.compile(
    r"\b(?:the (?:two|three|four) of you|(?:both|all|each) of you|the (?:party|players?)|you)\b",
    re.IGNORECASE,
)
_UNWITTING = re.compile(r"(?:find|hear|catch) (?:your|him|her)self|(?:end|wind) up")
_SPEAKING = re.compile(r"(?:wonder aloud|want to know|(?:cut|put|butt) in)$")
_OWN_VOICE = re.compile(r"(?:\S+ )?voice\b(?! (?:fails|dies|is gone|won't|catches in|startles))")
_OWN_WORDS = re.compile(r"(?:\S+ )?(?:reply|answer|response|retort|words) (?:is|was|are|c[oa]mes?)")
_OWN_MIND = re.compile(r"(?:mind|decision|choice) (?:is|was) (?:already )?made")
_LATER = re.compile(r"(?:that|next|following) (?:morning|afternoon|evening|night|day)$|later$")
_PERCEIVING = word_set("see hear feel notice watch remember recall")
_LONGEST_PREDICATE = 16


@dataclass(frozen=True, slots=True)
class _Phrase:
    """The words between two commas or conjunctions."""

    words: Sequence[str]
    named: bool
    """It opens with a capital."""
    start: int
    after: str


def plain(word: str) -> str:
    """A verb that is known here, without its ending. Any other word is unchanged."""
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    for ending, restored in _ENDINGS:
        if word.endswith(ending) and len(stem := word.removesuffix(ending)) > 1:
            if stem + restored in _VERBS:
                return stem + restored
            if stem[-1] == stem[-2] and stem[:-1] in _VERBS:
                return stem[:-1]
    return word


def has_speech(sentence: str) -> bool:
    """Whether it opens as a quotation's tag would."""
    return any(plain(word.lower()) in _SPEECH for word in _TOKEN.findall(sentence[:80])[:5])


def clauses(sentence: str) -> Iterator[Clause]:
    """Those that are asserted: none from a condition, and none that only qualifies a noun."""
    sentence = _ADDRESSED.sub(lambda found: YOU.ljust(len(found[0])), sentence)
    phrases = list(_phrases(sentence))
    recalled = any(word in _RECALLING for phrase in phrases for word in phrase.words)
    who, start, standing, plural, fronted = "", 0, False, False, None
    announces, perceiver = sentence.rstrip(" *").endswith(":"), ""
    for number, phrase in enumerate(phrases):
        if _SUPPOSING.intersection(phrase.words[:2]) or phrase.words[0] == "or":
            return
        if not (words := _without_adverbs(phrase.words)):
            continue
        before = phrases[number - 1].words if number else []
        if _is_aside(words, phrase, before):
            continue
        if not who and perceiver and _predicate("", 0, words).move is DECIDE:
            who = perceiver if _goes_on(words, phrase, plural=perceiver == YOU) else ""
        if own := _possessed(words, start, announces=announces):
            who = ""
            yield own
            continue
        if (at := _subject_at(words)) is not None:
            plural = phrase.after == "and" and list(phrases[number - 1].words) == [who]
            subject = THEY if words[at].isascii() else words[at]
            who = who if plural and subject == SPEAKER else subject
            start = phrase.start if standing and phrase.after != "," else 0
            if fronted:
                yield fronted.of(who)
            if not (words := _without_adverbs(words[at + 1 :])):
                yield Clause(who, start, manner="speech" if len(phrases) == 1 else "")
                continue
        elif tag := _inverted(words) if number == 0 else None:
            yield tag
            continue
        elif not (who and _goes_on(words, phrase, plural=plural or who == YOU)):
            if words[0].endswith("ing") and not standing:
                fronted = found if (found := _predicate("", 0, words)).move is DECIDE else None
            elif words[0] not in _EMBEDDING | _PREPOSITIONS:
                who, standing = "", True
                yield Clause("", phrase.start)
            continue
        elif words[0] in _SUBJECTS:
            continue
        clause, standing = _predicate(who, start, words), True
        inflected = words[0] != plain(words[0])
        past = inflected and not words[0].endswith(("s", "ing"))
        # "Ada, take the rope" is said to her.
        ordered = phrase.after == "," and at is None and not (inflected or plural or who == YOU)
        if ordered or (past and (recalled or words[0] == "said")):
            clause = replace(clause, move=None)
        elif number + 1 < len(phrases) and phrases[number + 1].after == ":":
            clause = replace(clause, move=TELL) if clause.manner == "speech" else clause
        yield clause
        embeds = _embeds(words)
        if embeds and clause.manner != "speech" and words[0] != "'s":
            yield Clause("", phrase.start)
        perceiver = who if plain(words[0]) in _PERCEIVING or "n't" in words[0] else ""
        # A verb with no ending can only be "yours", whoever has been spoken of since.
        if words[0] == "'s" or _governs(words[0]) or (embeds and (past or who != YOU)):
            who = ""


def _phrases(sentence: str) -> Iterator[_Phrase]:
    words: list[str] = []
    named, start, after = False, 0, ""
    for token in _TOKEN.finditer(sentence):
        word = token[0].lower().replace("’", "'")
        if word.endswith("ing") and words[1:] and words[-1] in ("before", "after", "while"):
            yield _Phrase(words[:-1], named, start, after)
            words, named, start, after = [word], False, token.start(), "then"
        elif word not in _JOINS:
            named = named if words else token[0][0].isupper() and token.start() > 2
            words.append(word)
        elif words:
            yield _Phrase(words, named, start, after)
            words, start, after = [], token.start(), word
        else:
            after = word
    if words:
        yield _Phrase(words, named, start, after)


def _is_aside(words: Sequence[str], phrase: _Phrase, before: Sequence[str]) -> bool:
    """As in "Ada, who is tired, ...", or the second name of "she looks at you and Bob"."""
    if not before or before[-1].isascii():
        return False
    if len(before) == 1:
        return words[0] == "who"
    return phrase.after == "and" and len(words) == 1 and not words[0].isascii()


def _possessed(words: Sequence[str], start: int, *, announces: bool) -> Clause | None:
    """Someone's voice, answer or mind may stand for them."""
    if words[0] == "your":
        who, thing = YOU, " ".join(words[1:6])
    elif not words[0].isascii() and "'s" in words[1:2]:
        who, thing = words[0], " ".join(words[2:7])
    else:
        return None
    if _OWN_MIND.match(thing):
        return Clause(who, start, "decide", DECIDE)
    if announces and _OWN_WORDS.match(thing):
        return Clause(who, start, manner="speech")
    return Clause(who, start, VOICE, manner="gesture") if _OWN_VOICE.match(thing) else None


def _without_adverbs(words: Sequence[str]) -> Sequence[str]:
    for at, word in enumerate(words):
        if not (word in _ADVERBS or (word.endswith("ly") and word not in _VERBS)):
            return words[at:]
    return []


def _subject_at(words: Sequence[str]) -> int | None:
    """A name or "you" that opens the phrase, or follows something like "after a moment"."""
    if words[0] in ("he", "she"):
        return 0
    at = next((at for at, word in enumerate(words[:7]) if not word.isascii()), None)
    if not at:
        return at
    before = words[at - 1]
    adverbial = words[0] in _PREPOSITIONS and at > 1 and before not in _PREPOSITIONS | {"to", "of"}
    adverbial = adverbial and not (before.endswith("ing") and plain(before) in _VERBS)
    adverbial = adverbial or bool(_LATER.search(" ".join(words[:at])))
    return at if adverbial and not (_EMBEDDING | _SUPPOSING).intersection(words[1:at]) else None


def _inverted(words: Sequence[str]) -> Clause | None:
    """As in `says Ada`, or `comes your reply`."""
    if len(words) < 2 or words[0].endswith("ing"):
        return None
    if plain(words[0]) in ("come", "be") and words[1] == "your":
        return Clause(YOU, 0, manner="speech") if _SPEECH.intersection(words[2:4]) else None
    named = not words[1].isascii() and words[1] != YOU and "'s" not in words[2:3]
    return Clause(words[1], 0, manner="speech") if named and plain(words[0]) in _SPEECH else None


def _goes_on(words: Sequence[str], phrase: _Phrase, *, plural: bool) -> bool:
    """Whether the phrase has no subject of its own."""
    first = words[0]
    if first in ("your", "his", "her") and phrase.after == ",":
        return len(words) < 4 or any(word.endswith("ing") for word in words[2:4])
    if first in _SUBJECTS or phrase.named:
        # One more in a list of things.
        return first in ("the", "a", "an") and len(words) == 2
    if first.endswith(("ing", "ed")) or first in _IRREGULAR:
        return True
    singular = first.endswith("s") and not first.endswith("ss")
    return singular != plural or (phrase.after == "," and plain(first) not in _SPEECH)


def _governs(verb: str) -> bool:
    """The verbs after "you can" or "you see him" are no deeds of yours."""
    return (plain(verb) in _GOVERNING and not verb.endswith("ing")) or "n't" in verb


def _predicate(who: str, start: int, words: Sequence[str]) -> Clause:
    words = words[:_LONGEST_PREDICATE]
    if words[0] == "'s":
        return Clause("", start)
    if _UNWITTING.fullmatch(" ".join([plain(words[0]), *words[1:2]])) and words[2:]:
        words = words[2:]
    perfect = words[0] in ("have", "has", "ve") and bool(_without_adverbs(words[1:]))
    verb, *rest = _without_adverbs(words[1:]) if perfect else words
    said = " ".join([plain(verb), *rest])
    move = next((move for move in MOVES if move.in_english.match(said)), None)
    if perfect and move is not DECIDE:
        return Clause(who, start, manner="passive")
    if verb.endswith("ing") and move and move.weight != "choice":
        move = None
    verb = plain(verb)
    if _SPEAKING.match(said) or (verb in _SPEECH and rest[:1] not in (["nothing"], ["no"])):
        return Clause(
            who,
            start,
            said,
            move,
            "speech",
            addresses=move is not None and (len(rest) > 2 or move.weight != "talk"),
        )
    if not move and (verb in _PASSIVE or "n't" in verb):
        return Clause(who, start, said, manner="passive")
    facing = rest[:1] in (["to"], ["at"]) or "eye" in rest
    attends = verb in ("turn", "look", "glance", "step") and not facing
    return Clause(who, start, said, move, "gesture" if verb in _GESTURES else "", attends)


def _embeds(words: Sequence[str]) -> bool:
    """What follows "as she turns" may be about her."""
    return any(
        word in _EMBEDDING and after != YOU
        for word, after in zip(words, [*words[1:], ""], strict=True)
    )
