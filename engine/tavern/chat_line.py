"""Lays a SillyTavern chat out as a line of turns and days."""

from dataclasses import dataclass, field

from engine.days.imported import day_ends
from engine.prompt.clean import Cleaned, split_options
from engine.prompt.windows import turn_tokens, window_starts
from engine.tavern.chat import Message, TavernChat
from engine.tavern.chat_values import last_values
from engine.tavern.forms import Forms
from engine.tavern.scripts import Placement
from engine.tavern.shown import shown_text, without_thoughts
from engine.world.corrections import Correction
from engine.world.past import stretches

# Display scripts are slow beside the rest, and only the last messages are likely to be posted.
SCRIPTED_MESSAGES = 100
# Of more messages than this from the user in a row, the earlier form turns with no reply.
MAX_INPUTS = 50


@dataclass(slots=True)
class Exchange:
    """A turn: the user's messages since the last reply, and one message of anyone else's."""

    said: list[tuple[Message, float]]
    """Each with its time."""
    reply: Message | None
    """None where the file has no reply, or no greeting because the user began."""
    shown: list[Cleaned]
    """For each swipe, as are the times."""
    times: list[float]

    @property
    def chosen(self) -> int:
        return self.reply.chosen if self.reply else 0

    @property
    def tokens(self) -> int:
        return turn_tokens([*(one.text for one, _ in self.said), self.shown[self.chosen].text])


@dataclass(frozen=True, slots=True)
class DayEnd:
    at: float


@dataclass(slots=True)
class Line:
    began_at: float
    steps: list[Exchange | DayEnd] = field(default_factory=list)
    """From depth 1, which is the greeting. The last is a turn."""
    unanswered: list[tuple[Message, float]] = field(default_factory=list)
    set_aside: list[Message] = field(default_factory=list)
    history_from: list[int] = field(default_factory=list)
    """By depth."""
    stretches: dict[int, int] = field(default_factory=dict)
    """What the scribe is to read: for the last depth of each stretch, its first."""
    values: Correction | None = None
    """What follows the last turn, if the file has MVU's values."""
    faults: list[str] = field(default_factory=list)

    @property
    def days(self) -> int:
        return sum(isinstance(step, DayEnd) for step in self.steps)


def shown(text: str, forms: Forms | None = None) -> Cleaned:
    """A character's message as Discord can show it, and with `forms` as display scripts have it."""
    displayed = forms.displayed(text, Placement.AI) if forms else text
    options: tuple[str, ...] = ()
    if "<" in displayed:
        displayed, options = split_options(without_thoughts(displayed))
    shown_as = shown_text(displayed)
    # A script that leaves nothing for Discord to show is passed over.
    return shown(text) if forms and not shown_as else Cleaned(shown_as, options, overran=False)


def lay_out(chat: TavernChat, forms: Forms, *, context_tokens: int, now: float) -> Line:
    """A big chat takes a while, so call it in a thread."""
    dates = (one.sent_at for one in chat.messages if one.sent_at)
    line = Line(began_at=chat.created_at or next(dates, now))
    exchanges = _exchanges(chat, forms, line)
    tokens = [one.tokens for one in exchanges]
    ends = set(day_ends(tokens, context_tokens=context_tokens))
    by_depth, closing = [0], set()
    for number, exchange in enumerate(exchanges):
        line.steps.append(exchange)
        by_depth.append(tokens[number])
        if number in ends:
            closing.add(len(by_depth))
            line.steps.append(DayEnd(exchange.times[exchange.chosen]))
            by_depth.append(0)
    line.history_from = window_starts(by_depth, context_tokens=context_tokens)
    # The scribe records the last turn as it does any other.
    line.stretches = stretches(by_depth[:-1], closing, context_tokens=context_tokens)
    line.values = last_values(chat, line.faults)
    return line


def _exchanges(chat: TavernChat, forms: Forms, line: Line) -> list[Exchange]:
    """The other messages are left in the line."""
    found = [Exchange([], None, [shown("")], [line.began_at])]
    at = line.began_at
    for message in chat.messages:
        at = message.sent_at or at
        if not message.is_played:
            line.set_aside.append(message)
        elif message.role == "user":
            if len(line.unanswered) == MAX_INPUTS:
                found.append(Exchange(line.unanswered, None, [shown("")], [at]))
                line.unanswered = []
            line.unanswered.append((message, at))
        else:
            texts = [one.text for one in message.swipes]
            if not (line.unanswered or found[-1].reply or found[-1].said):
                # SillyTavern fills in only the greeting that is showing.
                found, texts = [], list(map(forms.scope.expand, texts))
            times = [one.sent_at or at for one in message.swipes]
            late = forms.has_scripts and message.position >= len(chat.messages) - SCRIPTED_MESSAGES
            takes = [shown(text, forms if late else None) for text in texts]
            found.append(Exchange(line.unanswered, message, takes, times))
            line.unanswered = []
    return found
