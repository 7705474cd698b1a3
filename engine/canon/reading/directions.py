"""Reads who comes and goes in a direction, an action line or a line of narration."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from engine.canon.reading.mentions import MARK, Mention, mentions_in
from engine.canon.reading.words import ORDINALS, is_han

Actor = Literal["", "speaker", "male", "female", "all"]
_MAX_SENTENCE = 600


@dataclass(frozen=True, slots=True)
class Move:
    kind: Literal["enter", "seen", "exit"]
    """To die, faint or fall asleep is to exit. Someone seen is there, with no entrance."""
    who: tuple[Mention, ...] = ()
    actor: Actor = ""
    """Who moves as well, without being named."""
    sparing: tuple[Mention, ...] = ()
    sparing_ordinal: str = ""
    """As in "all the Guards but the First"."""
    is_vague: bool = False
    """Whether it may bring on someone who is not named, or not rightly."""


@dataclass(frozen=True, slots=True)
class Sentence:
    first: int
    last: int
    """Counted from the direction's first line, which is 0."""
    moves: tuple[Move, ...]


_M = MARK
_SENTENCE = re.compile(r"[^.!?;。！？；]+[.!?;。！？；]*")
_LEAD = re.compile(r"\b(re-?enter|enter|exeunt|exit|manen?t)\b")
_GO = r"(?:go(?:es)?|walks?|runs?|rush(?:es)?|hurr(?:y|ies)|storms?|steps?|slips?|heads?|pass(?:es)?|stalks?|dash(?:es)?|drives?|rides?|sweeps?|flounces?)"
_HOW = r"(?: \w+ly| back)?"
_VERB = re.compile(
    rf"\b(?:(?P<exit>exits?|exeunt|departs?|withdraws?(?! (?:his|her|the|a)\b)|vanish(?:es)?|disappears?"
    rf"|{_GO}{_HOW} (?:out|off|away|outside|upstairs|downstairs|home|indoors)(?!(?<=away) from|(?<=out) of the rain)"
    rf"|(?:go(?:es)?|retires?){_HOW} (?:in)?to (?:the|his|her) [\w -]{{0,16}}(?:room|house|study|hall|garden|kitchen)"
    rf"|(?:leaves?|left|has left)(?= *(?:\Z|[,.]|the (?:room|stage|house|party|chat|group|scene)|with|by|through|and|for|\w+ly))"
    rf"|retires? (?:without|within)|(?:is|are) (?:borne|carried|led|taken|dragged) (?:off|out|away)"
    rf"|follows? (?:him|her|them|{_M}) (?:out|off)|(?:has|have) gone|is gone|(?:goes|go)(?=[.,]|\Z)|escapes?|flees?|flies(?= *(?:\Z|[.,]|with))|hangs up"
    rf"|dies|die|(?:is|are) (?:slain|killed)|(?:kills|stabs) (?:him|her)self|faints|swoons|sleeps|falls asleep|falls(?= dead|[.,]|\Z))"
    rf"|(?P<enter>(?:re-?)?enters?|arrives?|(?:re)?appears?(?! to\b)|join(?:s|ed)|(?:comes?|came){_HOW} (?:in|into|on|out|downstairs|through|from)|comes? back"
    rf"|(?:{_GO}|bursts?|strolls?){_HOW} in|returns?(?= *(?:\Z|[.,]|with|from|and))|(?:is|are) (?:shown|brought|led) in)"
    rf"|(?P<kill>kills|slays|(?:shows|leads|takes|carries|pushes|drags)(?= (?:the )?{_M} (?:out|off|away))) (?:the )?(?P<victim>{_M}))(?!\w)"
)
_ONE = rf"(?:(?:the|an?|two|three|both|old|young) )?{_M}(?!')"
_RUN = re.compile(
    rf"{_ONE}(?:(?:,? and |, | & ){_ONE})*|\b(?:he|she|they|all|both|everyone|everybody|who)\b"
)
_OPENS = re.compile(
    r"(?:\A[ ,.:(—-]*|[,:] |--|—|\b(?:and|then|while|as|when|but|until|where|later|now|suddenly|finally|presently|meanwhile) )\Z"
)
_THING = re.compile(
    r"(?:\A[ ,.:(—-]*|, |\b(?:and|as|then) )(?:the|an?|it|his|her|their|some\w*|no\w+|\w+'s)\b(?:(?!\band\b)[^,])*\Z"
)
_NAMED_ONLY = re.compile(
    rf"(?:\b(?:of|to|at|from|about|for|like|as|on|towards?|without|leaving|seeking|calling) (?:the |an? )?{_M}"
    rf"|{_M}(?:'(?:s\b)?|,? (?:dead|slain|asleep|in a coffin|on a bier)))"
)
_WITH = re.compile(
    rf"\b(?:with|by|beside|following|leading|carrying|behind|opposite) ({_ONE}(?:(?:,? and |, ){_ONE})*)"
)
_EXCEPT = re.compile(r"\b(?:but|except|save|leaving)\b")
_ABSENT = re.compile(
    r"\b(?:heard|voice|within|off-?stage|o\.s|outside|away|absent|missing|gone|dead|asleep|not|never"
    r"|had|was|were|phone|screen|photo\w*|television|tv|radio|calls?|nowhere)\b|n't"
)
_NOT_DONE = re.compile(r"(?:\b(?:to|not|never|almost|nearly|will|would|an?|the|his|her|of)|n't) \Z")
_REMAINS = re.compile(rf"(?:{_M}(?:, | and )){{0,5}}{_M} (?:remains?|stays?)\b|\bmanen?t\b[^.;]*")
_PRONOUNS: dict[str, Actor] = {"he": "male", "she": "female"}

_CLAUSE = re.compile(r"[^，,：:]+")
_HAN_VERB = re.compile(
    r"(?P<exit>下场|退场|退下|离场|离开|离去|走出|跑出|冲出|出去|出门|退出|告辞|走了|走远|走开|跑开|消失|死去|身亡|断气|死了|自尽|昏倒|晕倒|睡着|挂断)"
    r"|(?P<enter>上场|登场|入场|出场|进来|走进|走入|跑进|冲进|闯进|闯入|进入|进门|进屋|而入|加入|出现|来到|赶到|赶来|走来|回来)"
    r"|(?:\A|(?<=[同齐急跑走复又再随俱均分先门地着内外侧匆步左右后引拥皆亦也\ue000-\uf8ff]))(?P<bare>[上下进])(?=[。！；\s]*\Z)"
)
_HAN_NAMED_ONLY = re.compile(
    rf"(?:[对向朝给望看想念提叫喊找等送]|想起|想到|[望看想]着|提到|提起|说起){_M}|{_M}(?:的|之|尸)"
)
_HAN_NOT_DONE = re.compile(r"[欲要想不没未别正准][^，]{0,2}\Z|如果|听说|希望")
_HAN_ABSENT = re.compile(r"不在|没有?来|声音|幕后|门外|画外|电话|照片|已经|去世|曾")
_HAN_ALL = re.compile(r"众|大家|[二两三]人|[他她]们|全体|所有人|其[余他]|余人|[同齐俱均皆分]\Z")
_HAN_EXCEPT = re.compile(rf"(?:除了?|只剩下?|只留下?|留下?)((?:{_M}[、和与]?)+)外?")


def sentences_of(marked: str, mentions: Sequence[Mention]) -> Iterator[Sentence]:
    """Of a direction as `Finder.marked` gives it."""
    reader = _Reader(mentions)
    kept = reader.staying(marked)
    line = done = 0
    for found in _SENTENCE.finditer(marked):
        if not (text := found[0].strip()):
            continue
        start = found.start() + found[0].index(text[0])
        line += marked.count("\n", done, start)
        done = start
        flat = " ".join(text[:_MAX_SENTENCE].split()).replace(";", ".")
        moves = reader.chinese(flat) if is_han(flat) else reader.english(flat)
        if kept:
            moves = [replace(move, sparing=move.sparing + kept) for move in moves]
        yield Sentence(line, line + text.count("\n"), tuple(moves))


class _Reader:
    """Carries the subject, and an entrance that is still being listed, between sentences."""

    def __init__(self, mentions: Sequence[Mention]) -> None:
        self._mentions = mentions
        self._subject = Move("seen", actor="speaker")
        self._listing: Literal["", "enter", "exit"] = ""

    def _in(self, text: str) -> tuple[Mention, ...]:
        return tuple(mentions_in(text, self._mentions))

    def staying(self, direction: str) -> tuple[Mention, ...]:
        """Those whom it says remain, perhaps in a sentence after everyone's exit."""
        return tuple(dict.fromkeys(self._in("".join(m[0] for m in _REMAINS.finditer(direction)))))

    def english(self, text: str) -> list[Move]:
        leads = [
            lead
            for lead in _LEAD.finditer(text)
            if _OPENS.search(text[max(0, lead.start() - 12) : lead.start()])
            and not (
                self._in(text[: lead.start()]) and not re.match(rf" {_ONE}", text[lead.end() :])
            )
        ]
        if not leads:
            return self._told(text)
        moves = self._told(text[: leads[0].start()])
        ends = [*(lead.start() for lead in leads[1:]), len(text)]
        for lead, end in zip(leads, ends, strict=True):
            moves += self._led(lead[1], text[lead.end() : end])
        return moves

    def _led(self, verb: str, rest: str) -> list[Move]:
        """In the old way, with the verb first."""
        if verb.startswith("man"):
            return [Move("exit", actor="all", sparing=self._in(rest))]
        if verb.endswith("enter"):
            self._listing = "enter"
            who = self._in(_NAMED_ONLY.sub("", rest))
            # The first are entering. The others may be met, or found there.
            head = re.split(r"\b(?:meeting|meets|and finds|who)\b", rest)[0]
            first = self._in(_NAMED_ONLY.sub("", head))
            unknown = re.sub(rf"{_M}|\b(?:and|with|the|to|him|her|them|\w+ing)\b|\W", "", head)
            is_vague = bool(unknown) or any(m.is_group or not m.labels for m in who)
            self._subject = Move("seen", first)
            return [Move("enter", first, is_vague=is_vague), Move("seen", who[len(first) :])]
        self._listing = "exit"
        going, *kept = _EXCEPT.split(rest, maxsplit=1)
        who, staying = self._in(_NAMED_ONLY.sub("", going)), "".join(kept)
        is_bare = re.match(
            r"[ ,.]*(?:\Z|(?:with|\w+ing|\w+ed|\w+ly|at|by|in|into|to|through|above|below|after|on|from|left|right|stage)\b)",
            going,
        )
        actor: Actor = ""
        if re.match(rf"[ ,]*(?:all|omnes)\b(?! (?:the )?{_M})", going) or (
            is_bare and verb == "exeunt" and not re.match(r"[ ,]*with", going)
        ):
            actor = "all"
        elif is_bare:
            actor = "speaker"
        elif not who and verb == "exeunt" and not re.search(r"\w", going):
            actor = "all"
        ordinal = next((word for word in re.findall(r"\w+", staying) if word in ORDINALS), "")
        return [Move("exit", who, actor, self._in(staying), ordinal)]

    def _told(self, text: str) -> list[Move]:
        """As a sentence, with the subject first."""
        moves: list[Move] = []
        done = 0
        verbs = [
            v
            for v in _VERB.finditer(text)
            if not _NOT_DONE.search(text[max(0, v.start() - 8) : v.start()])
        ]
        for verb, following in zip(verbs, [*verbs[1:], None], strict=False):
            before = text[done : verb.start()]
            moves += self._subjects(before, seen_last=False)
            done = verb.end()
            after = text[done : following.start() if following else None]
            if verb["kill"]:
                moves.append(Move("exit", self._in(verb["victim"])))
                continue
            company = self._in(
                "".join(_WITH.findall(_NAMED_ONLY.sub("", f"{before[-60:]} {after}")))
            )
            is_death = re.search(r"die|slain|killed|self|fall|sleep|faint", verb[0])
            move = replace(
                self._subject,
                kind="exit" if verb["exit"] else "enter",
                who=(*self._subject.who, *(() if is_death else company)),
            )
            if excepted := _EXCEPT.search(before):
                move = replace(move, sparing=self._in(before[excepted.end() :]))
            elif excepted := _EXCEPT.search(after):
                move = replace(move, sparing=self._in(after[excepted.end() :]))
            is_vague = not move.actor and not (move.who and all(m.is_name for m in move.who))
            moves.append(replace(move, is_vague=is_vague))
        if (
            not verbs
            and self._listing
            and self._in(text)
            and not re.search(r"\b(?:is|are|\w{3,}[^su\W]s)\b", text)
        ):
            who = self._in(_NAMED_ONLY.sub("", text))
            return [Move(self._listing, who, is_vague=any(m.is_group for m in who))]
        if text.strip():
            self._listing = ""
        return moves + self._subjects(text[done:], seen_last=True, is_start=not done)

    def _subjects(self, text: str, *, seen_last: bool, is_start: bool = True) -> list[Move]:
        """Notes the last subject in these words, and returns those who are shown to be there."""
        seen: list[tuple[Mention, ...]] = []
        before: tuple[Mention, ...] = ()
        end = 0
        for run in _RUN.finditer(text):
            who = self._in(run[0])
            opens = (
                _OPENS.search(text[max(0, run.start() - 12) : run.start()])
                if is_start or run.start() > 1
                else None
            )
            is_inset = text[: run.start()].endswith(("all but ", "everyone but ")) or (
                end
                and opens
                and opens[0] in ("as ", "while ", "when ")
                and "," in text[run.end() :]
            )
            if is_inset:
                continue
            if run[0] == "who":
                self._subject = Move("seen", before[-1:])
            elif not who and opens:
                self._subject = self._pronoun(run[0])
            elif who and opens:
                self._subject = Move("seen", who)
                seen.append(() if _ABSENT.search(text[run.end() :][:50]) else who)
            elif (
                who and not seen_last and not text[run.end() :].strip() and not _EXCEPT.search(text)
            ):
                self._subject = Move("seen", who[-1:])
            else:
                before = who
                continue
            before, end = who, run.end()
        if (
            not seen_last
            and _THING.search(text[end:][-80:])
            and (not end or re.match(r"[^,]*(?:, | and | as )(?:the|an?) (?!.*,)", text[end:]))
        ):
            self._subject = Move("seen")
        elif seen and not seen_last:
            seen.pop()
        elif seen and seen[-1]:
            seen.append(self._in("".join(_WITH.findall(_NAMED_ONLY.sub("", text[end:])))))
        return [Move("seen", who) for who in seen if who]

    def _pronoun(self, word: str) -> Move:
        who = self._subject.who
        if word in _PRONOUNS:
            return Move("seen", who if len(who) == 1 else (), _PRONOUNS[word])
        return (
            Move("seen", who)
            if word in ("they", "both") and len(who) > 1
            else Move("seen", actor="all")
        )

    def chinese(self, text: str) -> list[Move]:
        moves = []
        staying = self._in("".join(_HAN_EXCEPT.findall(text)))
        for clause in _CLAUSE.findall(_HAN_EXCEPT.sub("", text).replace(" ", "")):
            verbs = list(_HAN_VERB.finditer(clause))
            verb = verbs[-1] if verbs else None
            head = clause[: verb.start()] if verb else clause
            if verb and (
                _HAN_NOT_DONE.search(head) or (verb["bare"] and re.search("[在到]", head))
            ):
                verb = None
            who = self._in(_HAN_NAMED_ONLY.sub("", head))
            is_along = re.match(rf"[与和同跟随拉扶带领引携]着?{_M}", clause)
            if is_along:
                self._subject = replace(self._subject, who=self._subject.who + who)
            elif who and (verb or re.match(rf"(?:.{{0,6}}[时后里中内上])?{_M}(?![的之])", clause)):
                self._subject = Move(
                    "seen",
                    who
                    if verb
                    else who[:1] + self._in("".join(re.findall(rf"[、和与]{_M}", clause))),
                )
                if not verb and not _HAN_ABSENT.search(clause):
                    moves.append(self._subject)
            elif _HAN_ALL.search(head) and (len(self._subject.who) < 2 or "众" in head):
                self._subject = Move("seen", actor="all")
            elif (
                verb
                and len(head) > 1
                and not re.search(r"\A[他她由从自向往]|[地着身匆忙步门然声]\Z", head)
            ):
                self._subject = Move("seen")
            if verb:
                is_exit = bool(verb["exit"]) or verb["bare"] == "下"
                is_vague = "众" in head or not (self._subject.who or self._subject.actor)
                moves.append(
                    replace(
                        self._subject,
                        kind="exit" if is_exit else "enter",
                        sparing=staying,
                        is_vague=is_vague,
                    )
                )
        if staying and re.search("只[剩留]", text):
            moves.append(Move("exit", actor="all", sparing=staying))
        return moves
