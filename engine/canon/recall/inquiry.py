"""An input, read as a question to a canon: whom it is about, and what."""

import difflib
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from engine.canon.attachments import Standpoint
from engine.canon.bonds import ROLE_OF_WORD
from engine.canon.names import plain
from engine.canon.presence import presence_of
from engine.canon.reading.prose_chinese_words import surname_of
from engine.canon.recall.cues import cue_of
from engine.canon.recall.knowing import witnessed
from engine.canon.recall.referring import Reference, references
from engine.canon.recall.topics import ORDINARY, is_listed, topics_of
from engine.names import name_key
from engine.search.focus import NOWHERE, Focus, Orders, Topic, Whereabouts, among, union
from engine.search.query import Query
from engine.search.terms import terms
from engine.store.database import Tx

_CAPITALISED = re.compile(r"(?<=[a-z,;] )(?!\w+day\b)[A-Z][a-z]{2,}(?: [A-Z][a-z]+)*")
# What follows these is a place, a time or a thing, more often than a person.
_NO_PERSON = re.compile(r"\b(?:in|at|on|from|to|near|until|next|last|the|an?|speak|visit) \Z")
# Chinese has no capitals, but these ask after a person.
_ASKED_OF = re.compile(
    r"(?:见过|认识|听说过)(\w{2,4}?)(?:吗|么|没有|这个人|\W|\Z)|(?<!\w)(\w{2,4})是谁"
)
BOND_TERMS = frozenset(
    terms(
        " ".join(ROLE_OF_WORD)
        + " related relation relationship family married meet met love hate trust close like"
        " 关系 认识 见过 喜欢 讨厌 信任"
    )
) - {one for word in ROLE_OF_WORD if word[1:] for one in word}
_ORDER = re.compile(
    r"\b(?:(?:came|come|happened|was) (?:first|last|earlier|later)|before or after|in what order"
    r"|first,? or)\b|先.{1,20}还是|之前还是|之后还是|先后|顺序|哪.{0,4}[先早]",
    re.IGNORECASE,
)
_LIKE_A_NAME = 0.8
_MOST_NAMES, _MOST_MENDED = 4, 2


@dataclass(frozen=True, slots=True)
class Said:
    """An input, and what a chat knows around it."""

    text: str
    last_reply: str = ""
    players: Collection[str] = ()
    """The keys of the names of those who said it, who are no one in the source."""
    is_in_play: Callable[[str], bool] = lambda _: False
    """Whether the story, the card or the lore has these words."""
    is_search: bool = False


@dataclass(frozen=True, slots=True)
class Inquiry:
    text: str
    asks: bool
    tests: bool
    """Whether it asks of someone or of the past, so that a lack of evidence is worth saying."""
    people: list[tuple[str, Reference]]
    """Each with the words that stand for them. The character itself is not among them."""
    strangers: list[str]
    """What is written as a person's name, and is no one's in the table."""
    borrowed: frozenset[str]
    """The terms that the player did not ask in."""
    focus: Focus
    """On the source's lines."""

    @property
    def topics(self) -> list[Topic]:
        return list(self.focus.topics)

    @property
    def wants_memories(self) -> bool:
        """A remark that only mentions someone does not."""
        return bool(self.focus.topics) or self.asks

    @property
    def is_of_order(self) -> bool:
        return _ORDER.search(self.text) is not None

    @property
    def is_of_bonds(self) -> bool:
        """Whether it asks what people are to one another."""
        return any(topic.term in BOND_TERMS for topic in self.focus.topics)


async def inquire(tx: Tx, standpoint: Standpoint, said: Said) -> Inquiry | None:
    """None for small talk."""
    if not (cue := cue_of(said.text, said.last_reply, is_search=said.is_search)):
        return None
    own = await _mended(tx, standpoint, cue.own, said)
    text = plain(cue.borrowed) + own
    found, rest = await references(tx, standpoint, text, said.players), text
    for one in reversed(found):
        rest = rest[: one.start] + "|" * (one.end - one.start) + rest[one.end :]
    people = [(text[r.start : r.end], r) for r in found if r.people != (standpoint.person,)]
    unasked = {term for name in said.players for term in terms(name)} | Query.read(own).addressed
    proper = [one for one in _CAPITALISED.finditer(rest) if not unasked.issuperset(terms(one[0]))]
    named = {term for one in proper for term in terms(one[0])}
    topics = [
        replace(topic, may_be_slip=False, is_name=True) if topic.term in named else topic
        for topic in topics_of(rest)
        if topic.term not in unasked
    ]
    # A source has some line for any ordinary word, so a remark must name someone or something.
    asks = cue.is_question and (cue.is_open or cue.is_past)
    if not (people or named or (asks and any(topic.share > ORDINARY for topic in topics))):
        return None
    begins = len(text) - len(own)
    strangers = [
        one[0]
        for one in proper[-_MOST_NAMES:]
        if one.start() >= begins
        and not _NO_PERSON.search(rest[max(one.start() - 8, 0) : one.start()])
    ]
    asked_of = (one[1] or one[2] for one in _ASKED_OF.finditer(rest, begins))
    strangers += [name for name in asked_of if surname_of(name) and not is_listed(name)]
    of_someone = bool(strangers) or any(one.start >= begins for _, one in people)
    whereabouts = [await _whereabouts(tx, standpoint, one) for _, one in people]
    focus = Focus(await witnessed(tx, standpoint), topics, whereabouts)
    if standpoint.person:
        there = await presence_of(tx, standpoint.opened, standpoint.person)
        focus = replace(
            focus, own=there.speaks, preferred=there.forms.get(standpoint.form, NOWHERE)
        )
    tests = cue.is_question and (cue.is_past or of_someone)
    return Inquiry(
        text,
        asks=asks or tests or (cue.is_question and bool(named)),
        tests=tests,
        people=people,
        strangers=list(dict.fromkeys(strangers)),
        borrowed=frozenset(terms(cue.borrowed)) - {*terms(own)},
        focus=focus,
    )


async def _mended(tx: Tx, standpoint: Standpoint, text: str, said: Said) -> str:
    """A name with a letter wrong is put right, if the character has met one person so called."""
    names = standpoint.opened.names
    unknown = [name for name in _CAPITALISED.findall(text) if not names.spots(name)]
    secret = {one.key for one in standpoint.opened.secret_names(standpoint.until)}
    for name in unknown[-_MOST_MENDED:]:
        key = name_key(name)
        alike = [one for one in names.by_key if one[0] == key[0] and abs(len(one) - len(key)) < 2]
        close = difflib.get_close_matches(key, sorted({*alike} - secret), 2, _LIKE_A_NAME)
        if len(close) != 1 or key in said.players or said.is_in_play(name):
            continue
        if not names.is_title(close[0]) and (person := names.owner(close[0])):
            there = await presence_of(tx, standpoint.opened, person, standpoint.until)
            if among(there.present, await witnessed(tx, standpoint)).any():
                text = text.replace(name, close[0].title())
    return text


async def _whereabouts(tx: Tx, standpoint: Standpoint, reference: Reference) -> Whereabouts:
    opened, until = standpoint.opened, standpoint.until
    found = [await presence_of(tx, opened, person, until) for person in reference.people]

    def anyone(some: list[Orders]) -> Orders:
        return union(some) if some[1:] else some[0]

    return Whereabouts(
        anyone([one.speaks for one in found]),
        anyone([one.named for one in found]),
        anyone([one.present for one in found]),
        [term for term in terms(reference.word) if term[1:]][-1:],
    )
