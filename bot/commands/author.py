"""`/chat author`: the co-author's room, its checkpoints, and its proposals."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated

from bot.commands.kit import Arg, Context, action, command
from bot.commands.pages import paged
from bot.commands.views import Answer, Button, Choice, Menu, View, page_buttons, page_of
from engine.locales import commas, tr, tr_later, trn
from engine.names import shorten
from engine.play.room import author_history, authoring
from engine.play.room.author_screen import Due
from engine.story.ids import ChatId
from engine.writing.author.proposals import Proposal
from engine.writing.diffs import diff_lines

_WAITING_LISTED = 5
_PATHS_LENGTH = 200
_OUTCOMES = {
    "waiting": tr_later(
        "Only an admin can approve it. It holds in every chat that uses this, on any line."
    ),
    "approved": tr_later("Approved by {name}."),
    "declined": tr_later("Declined by {name}."),
    "stale": tr_later("Not saved: the card or entry was changed after this was proposed."),
    "replaced": tr_later("A later proposal took its place."),
    "withdrawn": tr_later("Withdrawn: it quoted words that were taken out of the story."),
}


@command("chat author open")
async def open_author(context: Context) -> Answer:
    """Work on the chapters, card and lore with a co-author, outside the story (hosts)"""
    was_open = await authoring.is_open_at(context.engine, context.seat)
    room = await authoring.open_room(context.engine, context.seat, context.open_venue)
    if room.place_id != context.seat.place_id:
        return View(tr("The co-author is in <#{place_id}>.", place_id=room.place_id))
    return View(tr("Author mode is open here. `/chat author close` ends it.")) if was_open else None


@command("chat author close")
async def close_author(context: Context) -> Answer:
    """Leave author mode. Its documents and history are kept"""
    room = await authoring.close_room(context.engine, context.seat)
    return None if room.place_id == context.seat.place_id else View(tr("Author mode is closed."))


@command("chat author history")
async def author_checkpoints(
    context: Context, checkpoint: Annotated[int | None, Arg("Show this one's changes")] = None
) -> Answer:
    """List author mode's checkpoints and the proposals that wait, or show what one changed"""
    return await (_history(context, None, 0) if checkpoint is None else _diff(context, checkpoint))


@command("chat author restore")
async def restore_author(
    context: Context,
    checkpoint: Annotated[
        int | None, Arg("Its number, or 0 for before any change", one_word=True, least=0)
    ] = None,
    document: Annotated[str, Arg("Only this one, such as chapters/day-1")] = "",
) -> Answer:
    """Put the documents back as they were at a checkpoint. Later ones are kept"""
    if checkpoint is None:
        return await _history(context, None, 0)
    return await _restore(context, checkpoint, document, None)


@action("author-history")
async def history_page(context: Context, chat_id: ChatId, page: int) -> Answer:
    return await _history(context, chat_id, page)


@action("author-pick")
async def pick_checkpoint(context: Context, chat_id: ChatId) -> Answer:
    return await _diff(context, context.picked_number, chat_id)


@action("author-diff")
async def diff_page(context: Context, chat_id: ChatId, number: int, page: int) -> Answer:
    return await _diff(context, number, chat_id, page)


@action("author-restore")
async def restore_checkpoint(context: Context, chat_id: ChatId, number: int) -> Answer:
    return await _restore(context, number, "", chat_id)


@action("author-proposal")
async def proposal_page(context: Context, proposal_id: int, page: int) -> Answer:
    found = await author_history.proposal(context.engine, context.seat, proposal_id)
    return proposal_view(found, page)


@action("author-decide")
async def decide(context: Context, proposal_id: int, approve: bool) -> Answer:
    found = await author_history.decide(context.engine, context.seat, proposal_id, approve=approve)
    waiting = (await author_history.history(context.engine, context.seat)).waiting
    return View(_decided(found), buttons=review_buttons(waiting))


async def decide_all_here(context: Context, *, approve: bool) -> View | None:
    """None unless this is the co-author's place, and proposals wait."""
    decided = [
        await author_history.decide(context.engine, context.seat, one.id, approve=approve)
        for one in await author_history.waiting_here(context.engine, context.seat)
    ]
    return View("\n".join(map(_decided, decided))) if decided else None


def _decided(one: Proposal) -> str:
    return (
        tr("{path} is changed.", path=one.path)
        if one.state == "approved"
        else tr("{path} stays as it is.", path=one.path)
    )


@action("author-retry")
async def retry_author(context: Context) -> Answer:
    await authoring.retry(context.engine, context.seat)
    return None


@action("author-stop")
async def stop_author(context: Context) -> Answer:
    await authoring.stop(context.engine, context.seat)
    return None


def line_view(due: Due) -> View | None:
    """For any line but an answer. None if it is not to be shown."""
    line = due.line
    if line.status == "gone" or line.kind == "answer":
        return None
    if due.proposal:
        unseen = due.proposal.state == "replaced" and not line.post_ids
        return None if unseen else proposal_view(due.proposal)
    if line.kind == "working":
        return View(
            footer=f"{line.text}…", buttons=[Button(tr("Stop"), stop_author.id(), emoji="⏹️")]
        )
    if line.kind == "failure":
        return View(f"⚠️ {line.text}", buttons=[Button(tr("Retry"), retry_author.id(), "main")])
    if line.kind == "checkpoint":
        show = Button(
            tr("Show changes ({subject})", subject=line.subject),
            diff_page.id(due.chat_id, line.subject, 0),
        )
        return View(
            tr(
                "📌 Checkpoint {subject}: {text}",
                subject=line.subject,
                text=shorten(line.text, _PATHS_LENGTH),
            ),
            buttons=[show],
        )
    return View(f"✍️ {line.text}")


def proposal_view(proposal: Proposal, page: int = 0) -> View:
    view = View(
        proposal.message,
        title=tr("Proposal {number}: {path}", number=proposal.number, path=proposal.path),
        footer=tr(_OUTCOMES[proposal.state], name=proposal.decided_by),
    )
    if proposal.state in ("replaced", "withdrawn"):
        return view
    if proposal.state == "waiting":
        approve = Button(
            tr("Approve {number}", number=proposal.number), decide.id(proposal.id, 1), "main"
        )
        decline = Button(tr("Decline {number}", number=proposal.number), decide.id(proposal.id, 0))
        view = replace(view, buttons=[approve, decline])
    heading = tr("Changes") if proposal.new_text else tr("Removed")
    parts = [(heading, diff_lines(proposal.old_text, proposal.new_text))]
    return paged(view, parts, page, partial(proposal_page.id, proposal.id))


def review_buttons(waiting: Sequence[Proposal]) -> list[Button]:
    return [
        Button(tr("Review {path}", path=one.path), proposal_page.id(one.id, 0), "main")
        for one in waiting[:_WAITING_LISTED]
    ]


def hidden_notice(numbers: Sequence[int]) -> str:
    if not numbers:
        return ""
    listed = shorten(", ".join(map(str, numbers[::-1])), _PATHS_LENGTH)
    return trn(
        "Edits from checkpoint {listed} are left out, since their turns were retold, rolled back or"
        " played on another branch. This chat keeps them: see `/chat author history` and `/chat"
        " author restore`.",
        "Edits from checkpoints {listed} are left out, since their turns were retold, rolled back"
        " or played on another branch. This chat keeps them: see `/chat author history` and `/chat"
        " author restore`.",
        len(numbers),
        listed=listed,
    )


async def _history(context: Context, chat_id: ChatId | None, page: int) -> View:
    found = await author_history.history(context.engine, context.seat, chat_id)
    made, reviews = found.checkpoints, review_buttons(found.waiting)
    waits = tr(
        "Waiting for an admin: {proposals}.",
        proposals=trn("{count:,} proposal", "{count:,} proposals", len(found.waiting)),
    ) * bool(reviews)
    if not made:
        nothing = tr("This chat has no checkpoints. The co-author makes them as it works.")
        return View(nothing, footer=waits, buttons=reviews)
    shown = page_of(made, page)
    choices = [
        Choice(tr("Checkpoint {number}", number=one.number), str(one.number), one.message)
        for one in shown
    ]
    return View(
        hidden_notice(found.hidden),
        title=tr("✍️ Checkpoints"),
        fields=[
            (
                tr(
                    "{number} · {author} · turn {turn_number}",
                    number=one.number,
                    author=shorten(one.author, 100),
                    turn_number=one.turn_number,
                )
                + tr(" · on another line") * (one.number in found.elsewhere)
                + tr(" · not in the book") * (one.number in found.hidden),
                shorten(", ".join(one.paths), _PATHS_LENGTH) + f"\n{one.message}".rstrip(),
            )
            for one in shown
        ],
        footer=waits,
        menu=Menu(tr("Show what one changed"), pick_checkpoint.id(found.chat_id), choices),
        buttons=[*page_buttons(len(made), page, partial(history_page.id, found.chat_id)), *reviews],
    )


async def _diff(
    context: Context, number: int, chat_id: ChatId | None = None, page: int = 0
) -> View:
    chat_id, one, diffs = await author_history.checkpoint(
        context.engine, context.seat, number, chat_id
    )
    view = View(
        one.message,
        title=tr("📌 Checkpoint {number}", number=number),
        footer=tr("{author} · turn {turn_number}", author=one.author, turn_number=one.turn_number),
        buttons=[
            Button(tr("Restore to here"), restore_checkpoint.id(chat_id, number)),
            Button(tr("History"), history_page.id(chat_id, 0)),
        ],
    )
    parts = [
        (
            shorten(path, _PATHS_LENGTH),
            diff or [tr("This went with a message that was taken back.")],
        )
        for path, diff in diffs.items()
    ]
    return paged(view, parts, page, partial(diff_page.id, chat_id, number))


async def _restore(context: Context, number: int, path: str, chat_id: ChatId | None) -> View:
    done = await author_history.restore(context.engine, context.seat, number, path, chat_id)
    lines = []
    if done.number:
        restored = commas(done.paths)
        lines.append(
            tr(
                "Restored {restored}, as checkpoint {number}. Nothing is lost.",
                restored=restored,
                number=done.number,
            )
        )
    if twice := done.told_twice:
        turns = (
            (tr("turns {first} to {last}", first=twice[0], last=twice[-1]))
            if twice[1:]
            else (tr("turn {number}", number=twice[0]))
        )
        lines.append(
            tr(
                "⚠️ The rewrite also tells {turns} as first played. What this line plays there"
                " follows the rewrite, so the book may tell it twice. Ask the co-author to join"
                " them.",
                turns=turns,
            )
        )
    if done.proposed:
        asked = commas(one.path for one in done.proposed)
        lines.append(tr("An admin must approve the restoring of {asked}.", asked=asked))
    return View("\n".join(lines), buttons=review_buttons(done.proposed))
