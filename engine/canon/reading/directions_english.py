"""Who comes and goes in an English direction: "Exit Ann", or "Ann takes her hat and goes out"."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from engine.canon.reading.mentions import MARK, MAX_IN_MENTION, Mention, mentions_in
from engine.canon.reading.moves import Actor, Move
from engine.canon.reading.words import ORDINALS

_LEAD = re.compile(r"\b(re-?enter|enter|exeunt|exit|manen?t)\b")
_GO = (
    r"(?:go(?:es)?|hurr(?:y|ies)|(?:rush|pass|dash)(?:es)?"
    r"|(?:walk|run|storm|step|slip|head|stalk|drive|ride|sweep|flounce|burst|stroll)s?)"
)
_HOW = r"(?: \w+ly| back)?"
_LEAVING = (
    r"exits?|exeunt|departs?|vanish(?:es)?|disappears?|escapes?|flees?|hangs up",
    r"(?:withdraws?|retires?(?= without| within))(?! (?:his|her|the|a)\b)",
    rf"{_GO}{_HOW} (?:out|off|away(?! from)|outside|(?:up|down)stairs|home|indoors)",
    rf"(?:{_GO}|retires?){_HOW} (?:in)?to (?:the|his|her) (?!drawing)[\w -]{{0,16}}"
    r"(?:room|house|study|hall|garden|kitchen)",
    r"(?:leaves?|left|flies)(?= *(?:\Z|[,.]|with|by|through|and|for|\w+ly"
    r"|the (?:room|stage|house|party|chat|group|scene)))",
    r"(?:is|are) (?:borne|carried|led|taken|dragged) (?:off|out|away)",
    rf"follows? (?:him|her|them|{MARK}) (?:out|off)|(?:has|have|is) gone|go(?:es)?(?=[.,]|\Z)",
)
_FALLING = (
    r"dies?|(?:is|are) (?:slain|killed)|(?:kills|stabs) (?:him|her)self",
    r"faints|swoons|sleeps?|falls asleep|falls(?= dead|[.,]|\Z)",
)
_COMING = (
    r"(?:re-?)?enters?|arrives?|a?wakes?|(?:re)?appears?(?! to\b)|join(?:s|ed)|(?:is"
    r"|are) (?:shown|led) in",
    rf"(?:comes?|came){_HOW} (?:in|into|on|out|downstairs|through|from)|comes? back",
    rf"{_GO}{_HOW} in|returns?(?= *(?:\Z|[.,]|with|from|and))|(?:is|are) brought in",
)
_VERB = re.compile(
    rf"\b(?:(?:in|them|him|her) comes? (?P<comer>{MARK})|(?P<exit>{'|'.join(_LEAVING)})"
    rf"|(?P<fall>{'|'.join(_FALLING)})|(?P<enter>{'|'.join(_COMING)})"
    r"|(?P<follow>follows?(?: him| her| them)?(?=[.,]|\Z))"
    rf"|(?:kills|slays|(?:shows|leads|takes|carries|pushes|drags)(?= (?:the )?{MARK} (?:out|off)))"
    rf" (?:the )?(?P<victim>{MARK}))(?!\w)"
)
_NOT_DONE = re.compile(
    r"(?:\b(?:to|not|never|almost|nearly|will|would|an?|the|his|of|stage|right,|down|up)|n't) \Z"
)
_ONE = rf"(?:(?:the|an?|two|three|both) )?{MARK}(?!')"
_SEVERAL = rf"{_ONE}(?:(?:,? and |, | & ){_ONE})*"
_SUBJECT = re.compile(rf"{_SEVERAL}|\b(?:he|she|they|all|both|everyone|everybody|who)\b")
_OPENS = re.compile(
    r"(?:\A[ ,.:(\[—-]*|[,:] |--|—|\b(?:and|then|while|as|when|but|until|where|later|now"
    r"|suddenly|finally|presently|meanwhile) )\Z"
)
_THING = r"(?:the|an?|it|his|her|their|some\w*|no\w+|\w+'s)\b"
_THING_FIRST = re.compile(rf"(?:\A[ ,.:(—-]*|, |\b(?:and|as|then) ){_THING}(?:(?!\band\b)[^,])*\Z")
_THING_NEXT = re.compile(r"[^,]*(?:, | and | as )(?:the|an?) (?!.*,)")
_NAMED_ONLY = re.compile(
    r"\b(?:of|to|at|from|about|for|like|as|on|towards?|without|leaving|seeking|calling) "
    rf"(?:the |an? )?{MARK}|{MARK}(?:'|,? (?:dead|slain|asleep|in a coffin|on a bier))"
)
_WITH = re.compile(rf"\b(?:with|by|beside|following|leading|carrying|behind|opposite) ({_SEVERAL})")
_EXCEPT = re.compile(r"\b(?:but|except|save|leaving)\b")
_ABSENT = re.compile(
    r"\b(?:heard|voice|within|off-?stage|outside|away|absent|missing|gone|dead|asleep|not|never"
    r"|had|was|were|phone|screen|photo\w*|television|tv|radio|calls?|nowhere)\b|n't"
)
_REMAINS = re.compile(rf"(?:{MARK}(?:, | and )){{0,5}}{MARK} (?:remain|stay)s?\b|\bmanen?t\b[^.;]*")
_NAMES_NOBODY = re.compile(
    r"[ ,.]*(?:\Z|(?:with|\w+(?:ing|ed|ly)|at|by|in|into|to|through|above|below|after|on|from"
    r"|left|right|stage|led|borne)\b)"
)
_HAS_VERB = re.compile(r"\b(?:is|are|has|goes|\w{3,}[^su\W]s)\b")
_PRONOUNS: dict[str, Actor] = {"he": "male", "she": "female"}


class EnglishReader:
    """Carries the subject, and a move that is still being listed, from sentence to sentence."""

    def __init__(self, direction: str, mentions: Sequence[Mention]) -> None:
        self._mentions = mentions
        self._subject = Move("seen", actor="speaker")
        self._listing: Literal["", "enter", "exit"] = ""
        self._has_exit = False
        # It may say who remains only in a sentence after everyone's exit.
        remaining = self._in("".join(found[0] for found in _REMAINS.finditer(direction)))
        self._staying = tuple(dict.fromkeys(remaining))[:MAX_IN_MENTION]

    def moves(self, sentence: str) -> list[Move]:
        leads = [lead for lead in _LEAD.finditer(sentence) if self._is_lead(sentence, lead)]
        starts = [*(lead.start() for lead in leads), len(sentence)]
        moves = self._told(sentence[: starts[0]])
        for lead, end in zip(leads, starts[1:], strict=True):
            rest = sentence[lead.end() : end]
            moves += self._entering(rest) if "enter" in lead[1] else [self._going(lead[1], rest)]
        if sentence.endswith("."):
            self._listing = ""
        return [replace(move, sparing=move.sparing + self._staying) for move in moves]

    def _in(self, text: str) -> tuple[Mention, ...]:
        return mentions_in(text, self._mentions)

    def _there(self, text: str) -> tuple[Mention, ...]:
        return self._in(_NAMED_ONLY.sub("", text))

    def _company(self, text: str) -> tuple[Mention, ...]:
        return self._in("".join(_WITH.findall(_NAMED_ONLY.sub("", text))))

    def _is_lead(self, sentence: str, verb: re.Match[str]) -> bool:
        """Whether the verb comes before its people, in the old way."""
        has_object = re.match(rf" {_ONE}", sentence[verb.end() :])
        has_subject = self._in(sentence[: verb.start()]) and not has_object
        return bool(_opener(sentence, verb.start())) and not has_subject

    def _entering(self, rest: str) -> list[Move]:
        self._listing = "enter"
        # The first are entering. The others may be met, or found there.
        head = re.split(r"\b(?:meeting|meets|and finds|who)\b", rest)[0]
        who, first = self._there(rest), self._there(head)
        unknown = re.sub(rf"{MARK}|\b(?:and|with|the|to|him|her|them|\w+ing)\b|\W", "", head)
        is_vague = bool(unknown) or any(m.is_group or not m.labels for m in who)
        self._subject = Move("seen", first)
        return [Move("enter", first, is_vague=is_vague), Move("seen", who[len(first) :])]

    def _going(self, verb: str, rest: str) -> Move:
        if verb.startswith("man"):
            return Move("exit", actor="all", sparing=self._in(rest))
        self._listing, self._has_exit = "exit", True
        going, staying = [*_EXCEPT.split(rest, maxsplit=1), ""][:2]
        actor: Actor = ""
        if re.match(rf"[ ,]*(?:all|omnes|the rest)\b(?! (?:the )?{MARK})", going):
            actor = "all"
        elif _NAMES_NOBODY.match(going):
            is_everyone = verb == "exeunt" and not re.match(rf"[ ,]*with {MARK}", going)
            actor = "all" if is_everyone else "speaker"
        ordinal = next((word for word in re.findall(r"\w+", staying) if word in ORDINALS), "")
        return Move("exit", self._there(going), actor, self._in(staying), ordinal)

    def _told(self, text: str) -> list[Move]:
        """Reads words whose subject comes first."""
        verbs = [
            verb
            for verb in _VERB.finditer(text)
            if not _NOT_DONE.search(text[max(0, verb.start() - 8) : verb.start()])
        ]
        if not verbs and self._listing and self._in(text) and not _HAS_VERB.search(text):
            who = self._there(text)
            return [Move(self._listing, who, is_vague=any(m.is_group for m in who))]
        if text.strip():
            self._listing = ""
        moves: list[Move] = []
        done = 0
        for verb, following in zip(verbs, [*verbs[1:], None], strict=False):
            before, done = text[done : verb.start()], verb.end()
            moves += self._subjects(before, is_before_move=True)
            moves += self._moved(verb, before, text[done : following and following.start()])
        return moves + self._subjects(text[done:], is_before_move=False, is_start=not done)

    def _moved(self, verb: re.Match[str], before: str, after: str) -> list[Move]:
        if verb["victim"]:
            return [Move("exit", self._in(verb["victim"]))]
        if verb["comer"]:
            return [Move("enter", self._in(verb["comer"]))]
        if verb["fall"]:
            return [replace(self._subject, kind="exit")]
        if verb["follow"] and not self._has_exit:
            return [self._subject]
        self._has_exit = not verb["enter"]
        who = self._subject.who + self._company(f"{before[-60:]} {after}")
        excepted = [
            words[found.end() :] for words in (before, after) if (found := _EXCEPT.search(words))
        ]
        is_vague = not self._subject.actor and not (who and all(m.is_name for m in who))
        sparing = self._in("".join(excepted[:1]))
        return [
            Move(
                "enter" if verb["enter"] else "exit",
                who,
                self._subject.actor,
                sparing,
                is_vague=is_vague,
            )
        ]

    def _subjects(self, text: str, *, is_before_move: bool, is_start: bool = True) -> list[Move]:
        """Notes the last subject in these words, and returns those who are shown to be there."""
        seen: list[tuple[Mention, ...]] = []
        latest: tuple[Mention, ...] = ()
        end = 0
        for found in _SUBJECT.finditer(text):
            who, rest = self._in(found[0]), text[found.end() :]
            opener = _opener(text, found.start()) if is_start or found.start() > 1 else None
            is_inset = end and opener and opener[0] in ("as ", "while ", "when ") and "," in rest
            if is_inset or text.endswith(("all but ", "everyone but "), 0, found.start()):
                continue
            if found[0] == "who":
                self._subject = Move("seen", latest[-1:])
            elif opener and who:
                self._subject = Move("seen", who)
                seen.append(() if _ABSENT.search(rest[:50]) else who)
            elif opener:
                self._subject = self._pronoun(found[0])
            elif who and is_before_move and not rest.strip() and not _EXCEPT.search(text):
                self._subject = Move("seen", who[-1:])
            else:
                latest = who
                continue
            latest, end = who, found.end()
        rest = text[end:]
        if not is_before_move:
            seen += [self._company(rest)] if seen and seen[-1] else []
        elif _THING_FIRST.search(rest[-80:]) and (not end or _THING_NEXT.match(rest)):
            self._subject = Move("seen")
        else:
            seen = [who for who in seen if who != self._subject.who]
        return [Move("seen", who) for who in seen if who]

    def _pronoun(self, word: str) -> Move:
        who = self._subject.who
        if word in _PRONOUNS:
            return Move("seen", who if len(who) == 1 else (), _PRONOUNS[word])
        is_known = word in ("they", "both") and len(who) > 1
        return Move("seen", who) if is_known else Move("seen", actor="all")


def _opener(text: str, start: int) -> re.Match[str] | None:
    """What shows that a clause begins here."""
    return _OPENS.search(text, max(0, start - 12), start)
