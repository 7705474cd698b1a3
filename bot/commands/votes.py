"""A vote on a reply's options."""

from bot.commands import replies, seating
from bot.commands.options import warning, with_icon
from bot.commands.views import Button, Deadline, View
from engine.locales import all_of, sentences, tr, trn
from engine.names import shorten
from engine.story.outbox import Notice
from engine.table.choices import read_option

_BAR_LENGTH = 8
_NAMES_LENGTH = 200


def notice_card(notice: Notice) -> View:
    details = notice.details
    if details.get("off"):
        return View(f"🗳️ {notice.text}")
    offered = [read_option(option.replace("*", "")) for option in details["options"]]
    options = list(map(with_icon, offered))
    counts = [len(names) for names in details["voters"]]
    if (won := details.get("won")) is not None:
        return _result(options, counts, won)
    fields = [
        (
            shorten(f"{n + 1}. {options[n]}", 250),
            f"{warning(offered[n])}\n{_bar(names, sum(counts))}".lstrip(),
        )
        for n, names in enumerate(details["voters"])
    ]
    buttons = [
        Button(str(n + 1), replies.option.id(details["at"], n), "main") for n in range(len(options))
    ]
    awaited = (
        (tr("Waiting for {names}.", names=all_of(details["awaited"]))) if details["awaited"] else ""
    )
    return View(
        (sentences(trn("{count:,} vote so far.", "{count:,} votes so far.", sum(counts)), awaited)),
        title=tr("🗳️ What happens next?"),
        fields=fields,
        footer=tr("Press another number to change your vote. A tie goes to the earlier vote."),
        buttons=[*buttons, Button(tr("Count now (host)"), seating.hurry.id(notice.id))],
        deadline=Deadline(tr("Counted"), details["due_at"]),
    )


def _bar(names: list[str], total: int) -> str:
    filled = max(round(_BAR_LENGTH * len(names) / total), bool(names))
    bar = "▰" * filled + "▱" * (_BAR_LENGTH - filled)
    return f"{bar} {len(names)}" + f" · {shorten(', '.join(names), _NAMES_LENGTH)}" * bool(names)


def _result(options: list[str], counts: list[int], won: int) -> View:
    tie = tr("It was a tie, and this had the earlier vote.") * (counts.count(counts[won]) > 1)
    others = (f"{shorten(option, 60)}: {counts[n]}" for n, option in enumerate(options) if n != won)
    return View(
        (
            sentences(
                trn(
                    "🗳️ “{option}” wins, with {won} of {count:,} vote.",
                    "🗳️ “{option}” wins, with {won} of {count:,} votes.",
                    sum(counts),
                    option=options[won],
                    won=counts[won],
                ),
                tie,
            )
        ),
        footer=" · ".join(others),
    )
