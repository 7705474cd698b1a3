"""How memories, and what forgetting takes, are put into words."""

from collections.abc import Sequence

from bot.commands.views import Choice, bullets
from engine.files import one_line
from engine.names import counted, shorten
from engine.play.forgetting_plan import Loss
from engine.play.memories import Found

_KINDS = {
    "pin": "pinned",
    "input": "message",
    "reply": "reply",
    "summary": "summary",
    "day": "day's summary",
    "fact": "fact",
}
CARRIED = (
    "The character has something like it from another chat of yours. Forget it in that chat, or"
    " use `/chat memory carry erase`. `/chat memory carry` shows it."
)
_LINES_SHOWN = 8
_STATE_SHOWN = 3
_STATE_LENGTH = 150
_LINE_LENGTH = 220


def origin(found: Found) -> str:
    memory, when = found.memory, found.when
    facts = (shorten(memory.speaker, 40), f"{when.day} {when:%b %Y}", _KINDS.get(memory.kind, ""))
    return " · ".join(filter(None, facts))


def brief(text: str, length: int = _LINE_LENGTH) -> str:
    return shorten(one_line(text), length)


def choices(found: Sequence[Found]) -> list[Choice]:
    return [
        Choice(brief(one.memory.text, 70), str(one.which.position), origin(one)) for one in found
    ]


def what_goes(loss: Loss) -> str:
    lines = [f"Pinned: {brief(pin.text)}" for pin in loss.pins]
    lines += [f"Your whisper to {one.speaker}: {brief(one.text)}" for one in loss.whispers]
    lines += [f"{shorten(who, 40) or 'An option'}: {brief(text)}" for who, text in loss.said]
    if (more := len(lines) - _LINES_SHOWN) > 0:
        lines[_LINES_SHOWN:] = [f"{more:,} more like these"]
    if loss.unseen:
        lines.append(f"{counted(loss.unseen, 'mention')} in other branches, takes or hidden text")
    if loss.records:
        lines.append(f"{counted(loss.records, 'summary', 'summaries')}, written again without it")
    return bullets(lines)


def what_stays(loss: Loss) -> str:
    notes = []
    if loss.rest:
        notes.append(
            "The rest of each message stays. If that gives it away, forget its words"
            f" too:\n{_first_few(loss.rest)}"
        )
    if loss.others:
        notes.append(
            f"It is also in other players' turns or pins ({loss.others:,}), which only a host can"
            " have forgotten. Until then it may come up again."
        )
    if loss.in_state:
        notes.append(
            "`/state` still shows it, until a host corrects that. It is left out of what models"
            f" are told of:\n{_first_few(loss.in_state)}"
        )
    if loss.shared:
        notes.append(
            "The state or a summary has something like it. Those are everyone's, so only a host"
            " can have it kept out of them. Summaries of your own turns are written again."
        )
    if loss.still_in_state:
        notes.append(
            "These lines of `/state` share words with it, and stay. If one gives it away, a host"
            f" can correct it or forget a word of it:\n{_first_few(loss.still_in_state)}"
        )
    return "\n\n".join(notes)


def _first_few(lines: Sequence[str]) -> str:
    shown = [brief(line, _STATE_LENGTH) for line in lines[:_STATE_SHOWN]]
    more = len(lines) - len(shown)
    return bullets([*shown, f"{more:,} more"] if more else shown)


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
