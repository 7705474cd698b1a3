"""Who comes and goes in a Chinese direction."""

import re
from collections.abc import Sequence
from dataclasses import replace

from engine.canon.reading.mentions import MARK, MAX_IN_MENTION, Mention, mentions_in
from engine.canon.reading.moves import Move

_CLAUSE = re.compile(r"[^，,：:]+")
_VERB = re.compile(
    r"(?P<exit>下场|退场|退下|离场|离开|离去|走出|跑出|冲出|出去|出门|退出|告辞|走了|走远|走开|跑开"
    r"|消失|死去|身亡|断气|死了|自尽|昏倒|晕倒|睡着|挂断|[抬拖押扶推]下去?(?=[。！；]*\Z))"
    r"|(?P<enter>上场|登场|入场|出场|进来|走进|走入|跑进|冲进|闯进|闯入|进入|进门|进屋|而入|加入"
    r"|出现|来到|赶到|赶来|走来|回来)"
    # On their own, 上 and 下 end many words that are no move: 坐下, 桌上.
    rf"|(?:\A|(?<=[同齐急跑走复又再随俱均分先门地着内外侧匆步左右后引拥皆亦也人众们等甲乙丙丁])"
    rf"|(?<={MARK}))"
    r"(?P<bare>[上下进])(?=[。！；.]*\Z)"
)
_NAMED_ONLY = re.compile(
    rf"(?:[对向朝给望看想念提叫喊找等送]|想起|想到|[望看想]着|提到|提起|说起){MARK}|{MARK}[的之尸]"
)
_NOT_DONE = re.compile(r"[欲要想不没未别正准].{0,2}\Z|如果|听说|希望")
_ABSENT = re.compile(r"不在|没有?来|声音|幕后|门外|画外|电话|照片|已经|去世|曾")
_ALL = re.compile(r"众|大家|[二两三]人|[他她]们|全体|所有人|其[余他]|余人|[同齐俱均皆分]\Z")
_EXCEPT = re.compile(rf"(?:除了?|只剩下?|只?留下?)((?:{MARK}[、和与]?)+)外?")
_ALONG = re.compile(rf"[与和同跟随拉扶带领引携]着?{MARK}")
_SUBJECT = re.compile(rf"(?:.{{0,6}}[时后里中内上])?({MARK}(?:[、和与]{MARK})*)(?![的之])")
_NO_SUBJECT = re.compile(r"\A[他她由从自向往]|[地着身匆忙步门然声]\Z|\A.?\Z")
_KILLING = re.compile(rf"(?:杀死|杀了|刺死|打死)({MARK})")


class ChineseReader:
    """Carries the subject from one sentence of a direction to the next."""

    def __init__(self, mentions: Sequence[Mention]) -> None:
        self._mentions = mentions
        self._subject = Move("seen", actor="speaker")

    def moves(self, sentence: str) -> list[Move]:
        moves = []
        staying = self._in("".join(_EXCEPT.findall(sentence)))
        for clause in _CLAUSE.findall(_EXCEPT.sub("", sentence).replace(" ", "")):
            moves += [replace(move, sparing=staying) for move in self._clause(clause)]
        if staying and re.search("只[剩留]", sentence):
            moves.append(Move("exit", actor="all", sparing=staying))
        if killed := self._in("".join(_KILLING.findall(sentence))):
            moves.append(Move("exit", killed))
        return moves

    def _in(self, text: str) -> tuple[Mention, ...]:
        return mentions_in(text, self._mentions)

    def _clause(self, clause: str) -> list[Move]:
        verbs = list(_VERB.finditer(clause))
        verb = verbs[-1] if verbs else None
        head = clause[: verb.start()] if verb else clause
        if not verb or _NOT_DONE.search(head) or (verb["bare"] and re.search("[在到]", head)):
            return self._standing(clause)
        who = self._in(_NAMED_ONLY.sub("", head))
        if _ALONG.match(clause):
            self._subject = replace(self._subject, who=(self._subject.who + who)[-MAX_IN_MENTION:])
        elif who:
            self._subject = Move("seen", who)
        elif _ALL.search(head) and (len(self._subject.who) < 2 or "众" in head):
            self._subject = Move("seen", actor="all")
        elif not _NO_SUBJECT.search(head) and not _ALL.search(head):
            self._subject = Move("seen")
        if verb["exit"] or verb["bare"] == "下":
            return [replace(self._subject, kind="exit")]
        is_vague = "众" in head or not (self._subject.who or self._subject.actor)
        return [replace(self._subject, kind="enter", is_vague=is_vague)]

    def _standing(self, clause: str) -> list[Move]:
        """A clause with no move may still show someone there."""
        if not (subject := _SUBJECT.match(clause)):
            return []
        self._subject = Move("seen", self._in(subject[1]))
        return [] if _ABSENT.search(clause) else [self._subject]
