"""How memories, and what forgetting takes, are put into words."""

from collections.abc import Sequence

from bot.commands.views import Choice, bullets
from engine.files import one_line
from engine.locales import tr, tr_later, trc, trc_later, trn
from engine.names import shorten
from engine.play.forgetting_plan import Loss
from engine.play.memories import Found

_KINDS = {
    "pin": tr_later("pinned"),
    "input": tr_later("message"),
    "reply": tr_later("reply"),
    "summary": tr_later("summary"),
    "day": tr_later("day's summary"),
    "fact": tr_later("fact"),
}
_MONTHS = trc_later(
    "month", "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"
)
CARRIED = tr_later(
    "The character has something like it from another chat of yours. Forget it in that chat, or use"
    " `/chat memory carry erase`. `/chat memory carry` shows it."
)
_LINES_SHOWN = 8
_STATE_SHOWN = 3
_STATE_LENGTH = 150
_LINE_LENGTH = 220


def origin(found: Found) -> str:
    memory, when = found.memory, found.when
    month = trc("month", _MONTHS[when.month - 1])
    date = tr("{day} {month} {year}", day=when.day, month=month, year=when.year)
    facts = (shorten(memory.speaker, 40), date, tr(_KINDS.get(memory.kind, "")))
    return " · ".join(filter(None, facts))


def brief(text: str, length: int = _LINE_LENGTH) -> str:
    return shorten(one_line(text), length)


def choices(found: Sequence[Found]) -> list[Choice]:
    return [
        Choice(brief(one.memory.text, 70), str(one.which.position), origin(one)) for one in found
    ]


def what_goes(loss: Loss) -> str:
    lines = [tr("Pinned: {text}", text=brief(pin.text)) for pin in loss.pins]
    lines += [
        tr("Your whisper to {speaker}: {text}", speaker=one.speaker, text=brief(one.text))
        for one in loss.whispers
    ]
    lines += [f"{shorten(who, 40) or tr('An option')}: {brief(text)}" for who, text in loss.said]
    if (more := len(lines) - _LINES_SHOWN) > 0:
        lines[_LINES_SHOWN:] = [tr("{more:,} more like these", more=more)]
    if loss.unseen:
        lines.append(
            tr(
                "{mentions} in other branches, takes or hidden text",
                mentions=trn("{count:,} mention", "{count:,} mentions", loss.unseen),
            )
        )
    if loss.records:
        lines.append(
            trn(
                "{count:,} summary, written again without it",
                "{count:,} summaries, written again without it",
                loss.records,
            )
        )
    return bullets(lines)


def what_stays(loss: Loss) -> str:
    notes = []
    if loss.rest:
        notes.append(
            tr(
                "The rest of each message stays. If that gives it away, forget its words"
                " too:\n{rest}",
                rest=_first_few(loss.rest),
            )
        )
    if loss.others:
        notes.append(
            tr(
                "It is also in other players' turns or pins ({others:,}), which only a host can"
                " have forgotten. Until then it may come up again.",
                others=loss.others,
            )
        )
    if loss.in_state:
        notes.append(
            tr(
                "`/state` still shows it, until a host corrects that. It is left out of what models"
                " are told of:\n{in_state}",
                in_state=_first_few(loss.in_state),
            )
        )
    if loss.shared:
        notes.append(
            tr(
                "The state or a summary has something like it. Those are everyone's, so only a host"
                " can have it kept out of them. Summaries of your own turns are written again."
            )
        )
    if loss.still_in_state:
        notes.append(
            tr(
                "These lines of `/state` share words with it, and stay. If one gives it away, a"
                " host can correct it or forget a word of it:\n{still_in_state}",
                still_in_state=_first_few(loss.still_in_state),
            )
        )
    return "\n\n".join(notes)


def _first_few(lines: Sequence[str]) -> str:
    shown = [brief(line, _STATE_LENGTH) for line in lines[:_STATE_SHOWN]]
    more = len(lines) - len(shown)
    return bullets([*shown, tr("{more:,} more", more=more)] if more else shown)


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
