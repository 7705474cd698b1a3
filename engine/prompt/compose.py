"""Builds the lead's messages, so that each request extends the last one and always fits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from engine.errors import PlayError
from engine.models.request import Message
from engine.models.tokens import estimate_tokens
from engine.prompt.budget import tail
from engine.prompt.offers import Offer
from engine.prompt.transcript import EARLIER, assistant_message, tagged, user_message
from engine.story.inputs import Input
from engine.story.turns import Prefix, Section, Turn

# What a chat template adds around each message.
MESSAGE_OVERHEAD_TOKENS = 6


class InputTooLong(PlayError):
    def __init__(self, said: Sequence[Input], *, excess_tokens: int) -> None:
        names = ", ".join(dict.fromkeys(one.name for one in said))
        super().__init__(
            f"What {names} wrote is about {excess_tokens:,} tokens more than the model can read"
            " beside this card.",
            remedy="Say it in fewer words.",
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
    speaker: str = ""
    note: str = ""
    """Steers this one reply, and is not kept."""
    so_far: str = ""
    """A reply to continue, in which case the note asks for that."""
    count: Callable[[str], int] = estimate_tokens


@dataclass(frozen=True, slots=True)
class Prompt:
    messages: list[Message]
    appended: tuple[Section, ...]
    prefix: Prefix
    outline: list[tuple[str, int]]
    """Each part's name and its estimated tokens."""
    tokens: int


def message_tokens(messages: Sequence[Message]) -> int:
    return sum(estimate_tokens(m["content"]) + MESSAGE_OVERHEAD_TOKENS for m in messages)


def compose(brief: Brief) -> Prompt:
    """Extend the current prefix if that fits, else open a new one with much less history.

    Dropping half the room at once keeps the next many requests cacheable, where dropping one turn
    each time would spoil every one.
    """
    current = [section for offer in brief.offers for section in offer.current]
    told = {
        (section.kind, section.key): section.text
        for turn in brief.history
        for section in _still_sent(brief, brief.prefix, turn)
    }
    emptied = [s for offer in brief.offers for s in offer.emptied if (s.kind, s.key) in told]
    news = [
        section
        for section in (*current, *emptied)
        if told.get((section.kind, section.key)) != section.text
    ]
    prompt = _assemble(brief, brief.prefix, news)
    if prompt.tokens <= brief.room_tokens:
        return prompt

    prefix = Prefix(history_from=brief.depth, sections_from=brief.depth)
    while (free := brief.room_tokens - _assemble(brief, prefix, current).tokens) < 0:
        if not current:
            raise InputTooLong(brief.inputs, excess_tokens=-free)
        current.pop()
    used = 0
    for age, turn in enumerate(reversed(brief.history)):
        used += message_tokens(_exchange(brief, prefix, turn))
        if used > (free // 2 if age else free):
            break
        prefix = replace(prefix, history_from=turn.node.depth)
    if brief.history and prefix.history_from == brief.depth:
        return _assemble(brief, prefix, current, _excerpt(brief.history[-1], free))
    return _assemble(brief, prefix, current)


def _excerpt(turn: Turn, free_tokens: int) -> list[Message]:
    """How a reply ends that is too long to be sent whole. The players are answering that."""
    cue = Message(role="user", content=EARLIER)
    budget_tokens = free_tokens - message_tokens([cue]) - MESSAGE_OVERHEAD_TOKENS
    ending = tail(turn.reply.text, budget_tokens=budget_tokens)
    return [cue, Message(role="assistant", content=ending)] if ending else []


def _still_sent(brief: Brief, prefix: Prefix, turn: Turn) -> list[Section]:
    if turn.node.depth < prefix.sections_from:
        return []
    return [
        section
        for section in turn.reply.appended
        if not any(offer.withdrawn(section) for offer in brief.offers)
    ]


def _exchange(brief: Brief, prefix: Prefix, turn: Turn) -> list[Message]:
    reply = assistant_message(turn.reply, with_options=brief.with_options)
    if not reply:  # A card with no greeting.
        return []
    sections = _still_sent(brief, prefix, turn)
    said = user_message(sections, turn.inputs, brief.speaker, begun=turn.node.turn_number > 0)
    return [Message(role="user", content=said), Message(role="assistant", content=reply)]


def _assemble(
    brief: Brief, prefix: Prefix, news: Sequence[Section], excerpt: Sequence[Message] = ()
) -> Prompt:
    standing = [section for offer in brief.offers for section in offer.standing]
    system = [*brief.frame, *standing, *brief.closing]
    past = [
        message
        for turn in brief.history
        if turn.node.depth >= prefix.history_from
        for message in _exchange(brief, prefix, turn)
    ] or list(excerpt)
    said = user_message(news, brief.inputs, brief.speaker, begun=bool(brief.history))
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
    past_tokens, latest_tokens = message_tokens(past), message_tokens(latest)
    new = [(f"New {s.kind}", estimate_tokens(s.text)) for s in news]
    outline = [
        *((section.key, estimate_tokens(section.text)) for section in system),
        (
            "The end of the last reply" if excerpt else f"History ({len(past)} messages)",
            past_tokens,
        ),
        *((name, sum(n for other, n in new if other == name)) for name in dict(new)),
        ("Input", latest_tokens - sum(tokens for _, tokens in new)),
    ]
    tokens = message_tokens([opening]) + past_tokens + latest_tokens
    return Prompt([opening, *past, *latest], tuple(news), prefix, outline, tokens)
