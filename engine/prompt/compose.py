"""Builds the lead's messages, so that each request extends the last one and always fits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from engine.errors import PlayError
from engine.locales import tr
from engine.models.request import Message
from engine.models.tokens import estimate_tokens
from engine.prompt.budget import tail
from engine.prompt.compaction import Room
from engine.prompt.offers import Offer
from engine.prompt.transcript import (
    EARLIER,
    SUMMARY,
    assistant_message,
    cued_message,
    prose_of,
    tagged,
    user_message,
)
from engine.story.inputs import Input
from engine.story.turns import Prefix, Section, Turn

# What a chat template adds around each message.
MESSAGE_OVERHEAD_TOKENS = 6
# Sections leave this to the story, or half of what there is. With less, every turn would compact.
_STORY_TOKENS = 2_000
_BY_NEED = (
    *("character", "pinned", "dice", "note", "players", "chapter", "manner", "whispered", "state"),
    *("chapters", SUMMARY, "day", "memory", "canon", "recalled", "lore", "acquaintance"),
)
_INDISPENSABLE = ("character", "pinned")


class InputTooLong(PlayError):
    def __init__(self, said: Sequence[Input], *, excess_tokens: int) -> None:
        names = ", ".join(dict.fromkeys(one.name for one in said))
        super().__init__(
            tr(
                "What {names} wrote is about {excess_tokens:,} tokens more than the model can read"
                " beside this card.",
                names=names,
                excess_tokens=excess_tokens,
            ),
            remedy=tr("Say it in fewer words."),
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Brief:
    """All that a request is built from."""

    frame: Sequence[Section]
    """The rules and the card."""
    closing: Sequence[Section]
    """Instructions that end the system prompt."""
    offers: Sequence[Offer]
    prefix: Prefix
    history: Sequence[Turn]
    depth: int
    inputs: Sequence[Input]
    with_options: bool
    room_tokens: int
    tool_tokens: int = 0
    """What the tools take, outside the room."""
    speaker: str = ""
    note: str = ""
    """Steers this one reply, and is not kept."""
    so_far: str = ""
    """A reply to continue, in which case the note asks for that."""
    count: Callable[[str], int] = estimate_tokens
    ensemble: bool = False
    begun: Turn | None = None
    """What others of the cast have said in this reply. It is always sent, with the inputs."""

    @property
    def turns(self) -> Sequence[Turn]:
        return [*self.history, self.begun] if self.begun else self.history


@dataclass(frozen=True, slots=True)
class Prompt:
    messages: list[Message]
    appended: tuple[Section, ...]
    prefix: Prefix
    outline: list[tuple[str, int]]
    """Each part's name and its estimated tokens."""
    tokens: int
    history_tokens: int = 0
    reopened: bool = False


def message_tokens(
    messages: Sequence[Message], count: Callable[[str], int] = estimate_tokens
) -> int:
    return sum(count(m["content"]) + MESSAGE_OVERHEAD_TOKENS for m in messages)


def compose(brief: Brief) -> Prompt:
    """Extend the current prefix if that fits, else open a new one with much less history."""
    current = affordable(brief)
    told = {
        (section.kind, section.key): section.text
        for turn in brief.turns
        for section in _still_sent(brief, brief.prefix, turn)
    }
    emptied = [s for offer in brief.offers for s in offer.emptied if (s.kind, s.key) in told]
    news = [
        section
        for section in (*current, *emptied)
        if told.get((section.kind, section.key)) != section.text
    ]
    prompt = _assemble(brief, brief.prefix, news)
    return prompt if prompt.tokens <= brief.room_tokens else reopen(brief)


def reopen(brief: Brief, *, whole_history: bool = False) -> Prompt:
    """Open a new prefix, which says everything afresh.

    With `whole_history`, the brief holds only turns that were chosen to stay.
    """
    if begun := brief.begun:
        brief = replace(
            brief, begun=replace(begun, reply=replace(begun.reply, appended=(), calls=()))
        )
    current = affordable(brief)
    while (room := _room(brief, current)).free < 0:
        if not current or current[-1].kind in _INDISPENSABLE:
            raise InputTooLong(brief.inputs, excess_tokens=-room.free)
        current.pop()
    sizes = _bare_sizes(brief)
    fits = whole_history and sum(sizes) <= room.free
    staying = len(sizes) if fits else room.turns_to_keep(sizes, _unsummarised(brief))
    start = brief.history[-staying].node.depth if staying else brief.depth
    excerpt = _excerpt(brief, room.free) if brief.history and not staying else ()
    return replace(_assemble(brief, Prefix(start, brief.depth), current, excerpt), reopened=True)


def affordable(brief: Brief) -> list[Section]:
    """What the sources offer, the most needed first, as far as it leaves room for the story.

    Each source keeps to its own share, but by the uncorrected count, and all may be full at once.
    """
    offered = [section for offer in brief.offers for section in offer.current]
    offered.sort(key=lambda section: _BY_NEED.index(section.kind))
    spare = brief.room_tokens - sum(brief.count(section.text) for section in _system(brief))
    most_tokens = max(spare - _STORY_TOKENS, spare // 2)
    totals = accumulate(brief.count(section.text) + 1 for section in offered)
    within = zip(offered, totals, strict=True)
    return [one for one, total in within if total <= most_tokens or one.kind in _INDISPENSABLE]


def wanted_summary(brief: Brief, prompt: Prompt) -> int:
    """The last turn that should have a summary: what has left the context, or soon will."""
    held = [turn for turn in brief.history if turn.node.depth >= prompt.prefix.history_from]
    if not held:
        return brief.history[-1].node.turn_number if brief.history else 0
    gone, left = max(held[0].node.turn_number - 1, 0), brief.room_tokens - prompt.tokens
    if left > brief.room_tokens // 2:
        return gone
    brief = replace(brief, history=held)
    last_tokens = message_tokens(_exchange(brief, prompt.prefix, held[-1]), brief.count)
    growth = max(prompt.history_tokens / len(held), last_tokens)
    if not (room := _room(brief, affordable(brief))).is_near(left, growth):
        return gone
    spared = room.turns_to_spare(_bare_sizes(brief), _unsummarised(brief), left, growth)
    return gone if spared is None else held[-1].node.turn_number - spared


def _room(brief: Brief, current: Sequence[Section]) -> Room:
    taken = _assemble(brief, Prefix(brief.depth, brief.depth), current).tokens
    return Room(brief.room_tokens, brief.room_tokens - taken, brief.tool_tokens)


def _system(brief: Brief) -> list[Section]:
    standing = (section for offer in brief.offers for section in offer.standing)
    return [*brief.frame, *standing, *brief.closing]


def _unsummarised(brief: Brief) -> int:
    summarised = max((offer.summarised for offer in brief.offers), default=-1)
    return sum(turn.node.turn_number > summarised for turn in brief.history)


def _bare_sizes(brief: Brief) -> list[int]:
    """The tokens of each turn as a new prefix would send it."""
    bare = Prefix(sections_from=brief.depth)
    return [message_tokens(_exchange(brief, bare, turn), brief.count) for turn in brief.history]


def _excerpt(brief: Brief, free_tokens: int) -> list[Message]:
    """How a reply ends that is too long to be sent whole. The players are answering that."""
    cue = Message(role="user", content=EARLIER)
    budget_tokens = free_tokens - message_tokens([cue], brief.count) - MESSAGE_OVERHEAD_TOKENS
    ending = tail(prose_of(brief.history[-1].reply), budget_tokens=budget_tokens, count=brief.count)
    return [cue, Message(role="assistant", content=ending)] if ending else []


def _still_sent(brief: Brief, prefix: Prefix, turn: Turn) -> list[Section]:
    return [] if turn.node.depth < prefix.sections_from else _sound(brief, turn.reply.appended)


def _sound(brief: Brief, sections: Sequence[Section]) -> list[Section]:
    return [one for one in sections if not any(offer.withdrawn(one) for offer in brief.offers)]


def _exchange(brief: Brief, prefix: Prefix, turn: Turn) -> list[Message]:
    reply = assistant_message(turn.reply, with_options=brief.with_options)
    if not reply:  # A card with no greeting.
        return []
    if brief.ensemble:
        return _exchanges(brief, prefix, turn)
    sections = _still_sent(brief, prefix, turn)
    if turn.node.depth == prefix.sections_from:
        sections = [section for section in sections if section.kind != SUMMARY]
    said = user_message(sections, turn.inputs, brief.speaker, begun=turn.node.turn_number > 0)
    return [Message(role="user", content=said), Message(role="assistant", content=reply)]


def _exchanges(brief: Brief, prefix: Prefix, turn: Turn) -> list[Message]:
    """A message and an answer for each of the turn's speakers."""
    node, reply, messages = turn.node, turn.reply, []
    calls = reply.calls if node.depth >= prefix.sections_from else ()
    for position, part in enumerate(reply.parts):
        sections = _sound(brief, calls[position].appended) if position < len(calls) else []
        if node.depth == prefix.sections_from:
            sections = [section for section in sections if section.kind != SUMMARY]
        inputs = None if position else turn.inputs
        said = cued_message(sections, inputs, part.speaker, begun=node.turn_number > 0)
        with_options = brief.with_options and part is reply.parts[-1]
        answer = assistant_message(replace(reply, parts=(part,)), with_options=with_options)
        messages += [Message(role="user", content=said), Message(role="assistant", content=answer)]
    return messages


def _assemble(
    brief: Brief, prefix: Prefix, news: Sequence[Section], excerpt: Sequence[Message] = ()
) -> Prompt:
    system = _system(brief)
    past = [
        message
        for turn in brief.history
        if turn.node.depth >= prefix.history_from
        for message in _exchange(brief, prefix, turn)
    ] or list(excerpt)
    past += _exchange(brief, prefix, brief.begun) if brief.begun else []
    opens = prefix.sections_from == brief.depth
    ahead = _summary(brief, prefix, news if opens else ())
    inline = [section for section in news if not (opens and section.kind == SUMMARY)]
    if brief.ensemble and brief.speaker:
        inputs = None if brief.begun else brief.inputs
        said = cued_message(inline, inputs, brief.speaker, begun=brief.depth > 1)
    else:
        said = user_message(inline, brief.inputs, brief.speaker, begun=bool(brief.history))
    note = tagged([Section("note", "", brief.note)]) if brief.note else []
    if brief.so_far:
        latest = [
            Message(role="user", content=said),
            Message(role="assistant", content=brief.so_far),
            Message(role="user", content="".join(note)),
        ]
    else:
        latest = [Message(role="user", content="\n\n".join([said, *note]))]
    opening = Message(role="system", content="\n\n".join(section.text for section in system))
    past_tokens, latest_tokens = (message_tokens(part, brief.count) for part in (past, latest))
    first, *rest = (*past, *latest)
    first = Message(role="user", content=ahead + first["content"])
    new = [(f"New {s.kind}", brief.count(s.text)) for s in inline]
    outline = [
        *((section.key, brief.count(section.text)) for section in system),
        *([("Summary", brief.count(ahead))] if ahead else []),
        (
            "The end of the last reply" if excerpt else f"History ({len(past)} messages)",
            past_tokens,
        ),
        *((name, sum(n for other, n in new if other == name)) for name in dict(new)),
        ("Input", latest_tokens - sum(tokens for _, tokens in new)),
    ]
    tokens = message_tokens([opening], brief.count) + past_tokens + latest_tokens
    tokens += brief.count(ahead) if ahead else 0
    return Prompt([opening, first, *rest], tuple(news), prefix, outline, tokens, past_tokens)


def _summary(brief: Brief, prefix: Prefix, news: Sequence[Section]) -> str:
    """The one that the prefix opened with, which is read before the turns that follow it."""
    opener = (turn for turn in brief.turns if turn.node.depth == prefix.sections_from)
    told = [*news, *(section for turn in opener for section in _still_sent(brief, prefix, turn))]
    return "".join(f"{block}\n\n" for block in tagged([s for s in told if s.kind == SUMMARY]))
