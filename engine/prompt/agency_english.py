"""Reads who does what in a sentence of English narration."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from engine.prompt.agency_english_verbs import (
    GESTURES,
    GOVERNING,
    IRREGULAR,
    MISHAP,
    PASSIVE,
    SPEECH,
    VERBS,
    is_deed,
    is_unwilled,
    plain,
    word_set,
)
from engine.prompt.agency_moves import (
    ACT,
    DECIDE,
    MARKS,
    MOVES,
    SPEAKER,
    TELL,
    THEY,
    VOICE,
    YOU,
    Clause,
    Move,
)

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
_CLEFT = re.compile(
    rf"\b(?:[Tt]hat(?: is| was|['’]s) when|[Ii]t(?: is| was|['’]s) ([{MARKS}]) +who)\b"
)
_UNWITTING = re.compile(r"(?:find|hear|catch) (?:your|him|her)self|(?:end|wind) up")
_SPEAKING = re.compile(r"(?:wonder aloud|want to know|(?:cut|put|butt) in)$")
_SILENT = re.compile(r"\S+ (?:nothing|no)\b|lie (?:on|in|down|still|there|awake|beside|\S+ed)\b")
_OWN_VOICE = re.compile(r"(?:\S+ )?voice\b(?! (?:fails|dies|is gone|won't|catches in|startles))")
_OWN_WORDS = re.compile(r"(?:\S+ )?(?:reply|answer|response|retort|words) (?:is|was|are|c[oa]mes?)")
_FROM_YOUR_LIPS = re.compile(
    r"the (?:words?|question|answer|lie) (?:\S+ ){1,3}your (?:mouth|lips|tongue|throat)"
)
_POSTURE = re.compile(
    r"\S+ (?:your|his|her) (?:shoulders|arms|chin|jaw|lip|brow|fists?|knuckles)\b"
)
_EXPRESSION = re.compile(
    r"(?:eyes|jaw|lips?|mouth|brow|face|expression|gaze|smile) "
    r"(?:narrow|harden|soften|tighten|darken|curl|furrow|flash|gleam|set|clench|twist|quirk)"
)
_OWN_MIND = re.compile(r"(?:mind|decision|choice) (?:(?:is|was) (?:already )?made|c[oa]mes?)")
_LATER = re.compile(r"(?:that|next|following) (?:morning|afternoon|evening|night|day)$|later$")
_MUSING = word_set("knowing realizing realising thinking wondering hoping wishing trying")
_PERCEIVING = word_set("see hear feel notice watch remember recall know")
_LONGEST_PREDICATE = 16


@dataclass(frozen=True, slots=True)
class _Phrase:
    """The words between two commas or conjunctions."""

    words: Sequence[str]
    named: bool
    """It opens with a capital."""
    start: int
    after: str


def has_speech(sentence: str) -> bool:
    """Whether it opens as a quotation's tag would."""
    return any(plain(word.lower()) in SPEECH for word in _TOKEN.findall(sentence[:80])[:5])


def clauses(sentence: str) -> Iterator[Clause]:
    """Those that are asserted: none from a condition, and none that only qualifies a noun."""
    sentence = _ADDRESSED.sub(lambda found: YOU.ljust(len(found[0])), sentence)
    sentence = _CLEFT.sub(lambda found: (found[1] or "").ljust(len(found[0])), sentence)
    phrases, willed = list(_phrases(sentence)), not is_unwilled(sentence)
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
            # In "you doubt her, so you leave", the reason is part of the decision.
            if not (phrase.after == "so" and who == perceiver):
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
        if words[0] in _MUSING and at is None:
            # "You sigh, knowing that he is right" is still a gesture of yours.
            who = ""
            continue
        listed = at is None and phrase.after == ","
        clause, standing = _predicate(who, start, words, willed=willed, after_comma=listed), True
        willed = willed and not (clause.manner == "passive" and plain(words[0]) in MISHAP)
        inflected = words[0] != plain(words[0]) or words[0].endswith(("s", "ed"))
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
    if _FROM_YOUR_LIPS.match(" ".join(words[:12])):
        return Clause(YOU, start, VOICE, manner="gesture")
    if words[0] == "your":
        who, thing = YOU, " ".join(words[1:6])
    elif not words[0].isascii() and "'s" in words[1:2]:
        who, thing = words[0], " ".join(words[2:7])
    else:
        return None
    if _OWN_MIND.match(thing):
        return Clause(who, start, "decide", DECIDE)
    if _OWN_WORDS.match(thing):
        return Clause(who, start, manner="speech" if announces else "gesture")
    if who != YOU and _EXPRESSION.match(thing):
        return Clause(who, start, manner="gesture")
    return Clause(who, start, VOICE, manner="gesture") if _OWN_VOICE.match(thing) else None


def _without_adverbs(words: Sequence[str]) -> Sequence[str]:
    for at, word in enumerate(words):
        if not (word in _ADVERBS or (word.endswith("ly") and word not in VERBS)):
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
    # A decision is told of even in passing: "as you decide to leave".
    passing = before == "as" or (words[0].endswith("ing") and not _EMBEDDING.intersection(words))
    if passing and words[at + 1 :] and _predicate("", 0, words[at + 1 :]).move is DECIDE:
        return None if _SUPPOSING.intersection(words[:at]) else at
    adverbial = words[0] in _PREPOSITIONS and at > 1 and before not in _PREPOSITIONS | {"to", "of"}
    adverbial = adverbial and not (before.endswith("ing") and plain(before) in VERBS)
    adverbial = adverbial or bool(_LATER.search(" ".join(words[:at])))
    return at if adverbial and not (_EMBEDDING | _SUPPOSING).intersection(words[1:at]) else None


def _inverted(words: Sequence[str]) -> Clause | None:
    """As in `says Ada`, or `comes your reply`."""
    if len(words) < 2 or words[0].endswith("ing"):
        return None
    if plain(words[0]) in ("come", "be") and (words[1] == "your" or "'s" in words[2:3]):
        who = YOU if words[1] == "your" else words[1]
        spoken = not who.isascii() and {"voice", "response", *SPEECH}.intersection(words[2:6])
        return Clause(who, 0, manner="speech") if spoken else None
    if words[1] in ("out", "back", "up", "in") and words[2:]:
        words = [words[0], *words[2:]]
    named = not words[1].isascii() and words[1] != YOU and "'s" not in words[2:3]
    return Clause(words[1], 0, manner="speech") if named and plain(words[0]) in SPEECH else None


def _goes_on(words: Sequence[str], phrase: _Phrase, *, plural: bool) -> bool:
    """Whether the phrase has no subject of its own."""
    first = words[0]
    if first in ("your", "his", "her") and phrase.after == ",":
        return len(words) < 4 or any(word.endswith("ing") for word in words[2:4])
    if first in _SUBJECTS or phrase.named:
        # One more in a list of things.
        return first in ("the", "a", "an") and len(words) == 2
    if first.endswith(("ing", "ed")) or first in IRREGULAR:
        return True
    singular = first.endswith("s") and not first.endswith("ss")
    return singular != plural or (phrase.after == "," and plain(first) not in SPEECH)


def _governs(verb: str) -> bool:
    """The verbs after "you can" or "you see him" are no deeds of yours."""
    return (plain(verb) in GOVERNING and not verb.endswith("ing")) or "n't" in verb


def _predicate(
    who: str, start: int, words: Sequence[str], *, willed: bool = False, after_comma: bool = False
) -> Clause:
    """Unless it may be `willed`, only a verb in the table of moves is a move."""
    words = words[:_LONGEST_PREDICATE]
    if words[0] == "'s":
        return Clause("", start)
    if _UNWITTING.fullmatch(" ".join([plain(words[0]), *words[1:2]])) and words[2:]:
        words = words[2:]
    if plain(words[0]) in ("begin", "start", "proceed") and words[1:]:
        inner = words[2:] if words[1] == "to" else words[1:] if words[1].endswith("ing") else []
        words = [plain(inner[0]), *inner[1:]] if inner else words
    perfect = words[0] in ("have", "has", "had", "ve") and bool(_without_adverbs(words[1:]))
    verb, *rest = _without_adverbs(words[1:]) if perfect else words
    said = " ".join([plain(verb), *rest])
    move = next((move for move in MOVES if move.in_english.match(said)), None)
    if perfect and move is not DECIDE:
        return Clause(who, start, manner="passive")
    if verb.endswith("ing") and move and move.weight != "choice":
        move = None
    elif willed and not (move or verb.endswith("ing")) and is_deed(said, after_comma=after_comma):
        move = ACT
    verb = plain(verb)
    if _SPEAKING.match(said) or (verb in SPEECH and not _SILENT.match(said)):
        return Clause(
            who,
            start,
            said,
            move,
            "speech",
            addresses=_addresses(move, rest),
        )
    if not move and (verb in PASSIVE or "n't" in verb):
        return Clause(who, start, said, manner="passive")
    facing = (rest[:1] in (["to"], ["at"]) and rest[:2] != ["at", "the"]) or "eye" in rest
    attends = verb in ("turn", "look", "glance", "step") and not facing
    gesture = verb in GESTURES or _POSTURE.match(said)
    return Clause(who, start, said, move, "gesture" if gesture else "", attends)


def _addresses(move: Move | None, rest: Sequence[str]) -> bool:
    if move is ACT:
        return not {"it", "word", "words"}.intersection(rest[:2]) and len(rest) > 1
    return move is not None and (len(rest) > 2 or move.weight != "talk")


def _embeds(words: Sequence[str]) -> bool:
    """What follows "as she turns" may be about her."""
    return any(
        word in _EMBEDDING and after != YOU
        for word, after in zip(words, [*words[1:], ""], strict=True)
    )
