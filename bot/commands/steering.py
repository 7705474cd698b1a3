"""Interrupting, playing a turn again, assisting, intensity, and the safety button."""

from collections.abc import Sequence
from typing import Annotated

from bot.commands import rewinding
from bot.commands.kit import Arg, Context, action, command
from bot.commands.views import Answer, Blank, Button, Choice, Form, Menu, View
from engine.adventure.assists import MANNERS, Manner, asked_by, manner_called
from engine.adventure.intensity import LEVELS, Level, is_above, level_called
from engine.locales import commas, tr, tr_later, trc
from engine.play.adventure import assisting, cutting, intensifying, interrupting, replaying, safety
from engine.play.adventure.interrupting import bare
from engine.play.stage import Draft
from engine.play.swipes import MAX_NOTE_LENGTH
from engine.story.ids import NodeId
from engine.story.outbox import Notice

_ICONS = {interrupting.INTERRUPTED: "✋", replaying.REPLAYED: "🎲", safety.SAFETY: "🛡️"}
_LAMPS = {"green": "🟢", "yellow": "🟡", "red": "🔴"}
_MEANINGS = {
    "green": tr_later("Danger, sorrow and romance stay mild."),
    "yellow": tr_later("Violence, fear and desire are strong, but never graphic."),
    "red": tr_later("Violence, horror and cruelty may be graphic."),
}
_FOR_AN_OFFER = ("offer", "options", "选项", "選項")
_UNNAMED = tr_later("No one is told who pressed it.")
_OUTCOMES = {
    "retracted": tr_later("The reply is taken back, and the next will go another way."),
    "stopped": tr_later(
        "The reply that was being written is taken back, and the next will go another way."
    ),
    "already": tr_later("That is already in hand: the next reply will go another way."),
    "steered": tr_later(
        "The next reply will go another way. That one can no longer be taken back from here, but a"
        " host can `/rollback` or delete it."
    ),
}


@action("interrupt")
async def interrupt(context: Context, draft_id: str) -> Answer:
    await interrupting.interrupt(context.engine, context.seat, draft_id)
    return None


@action("instruct", opens_form=True)
async def instruction_form(context: Context) -> Answer:
    hint = tr("She hears the bell, and turns the boat round")
    label = tr("What should happen instead?")
    blank = Blank("text", label, hint=hint, max_length=MAX_NOTE_LENGTH, long=True, required=True)
    return Form(tr("A new instruction"), instructed.id(), [blank])


@action("instructed")
async def instructed(context: Context) -> Answer:
    await interrupting.redirect(context.engine, context.seat, context.values.get("text", ""))
    return None


@action("rewrite")
async def write_again(context: Context, notice_id: int) -> Answer:
    await cutting.write_again(context.engine, context.seat, notice_id)
    return None


@command("play redo")
async def redo(context: Context) -> Answer:
    """Take back the last turn, and play it again with new dice"""
    await replaying.replay(context.engine, context.seat)
    return None


@command("play safety")
async def safety_command(context: Context) -> Answer:
    """Stop and retract the reply, and steer away from it. No one is told who asked"""
    return await _press(context)


@action("safety")
async def safety_at(context: Context, at: NodeId) -> Answer:
    return await _press(context, at=at)


@action("safety-draft")
async def safety_on_draft(context: Context, draft_id: str) -> Answer:
    return await _press(context, draft_id=draft_id)


async def _press(
    context: Context, *, at: NodeId | None = None, draft_id: str | None = None
) -> View:
    engine, seat = context.engine, context.seat
    outcome = await safety.press_safety(engine, seat, at=at, draft_id=draft_id)
    last = await safety.within_reach(engine, seat) if outcome == "stopped" else None
    buttons = [Button(tr("Take back the last reply too"), safety_at.id(last))] if last else []
    return View(f"🛡️ {tr(_OUTCOMES[outcome])}", footer=tr(_UNNAMED), buttons=buttons)


def safety_button(at: NodeId) -> Button:
    return Button(tr("Safety"), safety_at.id(at), emoji="🛡️")


def draft_buttons(draft: Draft) -> list[Button]:
    """Beside Stop, while a reply is being written."""
    if not draft.adventure:
        return []
    return [
        Button(tr("Interrupt"), interrupt.id(draft.id), emoji="✋"),
        Button(tr("Safety"), safety_on_draft.id(draft.id), emoji="🛡️"),
    ]


async def _manners(_: Context) -> Sequence[str]:
    return list(MANNERS)


@command("play assist")
async def assist(
    context: Context,
    manner: Annotated[str, Arg("What kind of move", _manners, one_word=True)] = "",
    wish: Annotated[str, Arg("Roughly what you have in mind")] = "",
    offer: Annotated[bool, Arg("First offer two or three directions to choose from")] = False,
) -> Answer:
    """Have the model play your move, in one of eight manners"""
    if manner.strip():
        if bare(wish) in _FOR_AN_OFFER:
            wish, offer = "", True
        if asked := asked_by(manner.strip()):
            wish, offer = f"{asked.wish} {wish}".strip(), offer or asked.offer
        return await _assist(context, manner_called(manner), wish, offer=offer)
    if wish.strip():
        return View(
            tr("Name a manner too: {items}.\nNot played: {wish}", items=commas(MANNERS), wish=wish)
        )
    return await manner_menu.run(context, offer)


@action("manners")
async def manner_menu(context: Context, offer: bool) -> Answer:
    choices = [
        Choice(
            tr(one.name).capitalize(), one.name, f"{tr(one.move).capitalize()} · 帮回{one.trigger}"
        )
        for one in MANNERS.values()
    ]
    return View(
        tr(
            "Pick a manner, and I will offer some directions."
            if offer
            else "Pick a manner, and I will play your move."
        ),
        menu=Menu(tr("What kind of move?"), manner_picked.id(offer), choices),
        buttons=[
            Button(
                tr("Act at once") if offer else tr("Offer directions first"),
                manner_menu.id(not offer),
            )
        ],
    )


@action("manner")
async def manner_picked(context: Context, offer: bool) -> Answer:
    return await _assist(context, manner_called(context.values.get("choice", "")), offer=offer)


async def _assist(context: Context, manner: Manner, wish: str = "", *, offer: bool) -> Answer:
    if not offer:
        await assisting.assist(context.engine, context.seat, manner, wish)
        return None
    found = await assisting.offer_directions(context.engine, context.seat, manner, wish)
    return _directions(tr(manner.move).capitalize(), found.id, found.directions)


@action("direction")
async def take_direction(context: Context, offer_id: int, position: int) -> Answer:
    await assisting.take_direction(context.engine, context.seat, offer_id, position)
    return None


def _directions(title: str, offer_id: int, directions: Sequence[str]) -> View:
    return View(
        "\n".join(f"{number}. {text}" for number, text in enumerate(directions, 1)),
        title=f"🧭 {title}",
        buttons=[
            Button(tr("Play {n}", n=n + 1), take_direction.id(offer_id, n))
            for n in range(len(directions))
        ],
    )


async def _levels(_: Context) -> Sequence[str]:
    return LEVELS


@command("chapter intensity")
async def intensity(
    context: Context, to: Annotated[str, Arg("green, yellow or red", _levels)] = ""
) -> Answer:
    """See how far this chapter may go, or raise that"""
    if to.strip():
        return await raise_to.run(context, level_called(to))
    now = await intensifying.show_intensity(context.engine, context.seat)
    return View(
        tr(_MEANINGS[now.level]),
        title=tr(
            "{lamps} Intensity is {level}",
            lamps=_LAMPS[now.level],
            level=trc("setting value", now.level),
        ),
        footer=(
            tr(
                "It only rises, until the next chapter. The ceiling is {ceiling}."
                if now.most == now.ceiling
                else "It only rises, until the next chapter. The ceiling is {ceiling}, but"
                " red needs an age-restricted channel.",
                ceiling=trc("setting value", now.ceiling),
            )
        ),
        buttons=[
            Button(
                (tr("Raise to {level}", level=trc("setting value", one))),
                raise_to.id(one),
                emoji=_LAMPS[one],
            )
            for one in LEVELS
            if is_above(one, now.level) and not is_above(one, now.most)
        ],
    )


@action("intensity")
async def raise_to(context: Context, level: Level) -> Answer:
    await intensifying.raise_intensity(context.engine, context.seat, level)
    return await intensity.run(context)


def notice_card(notice: Notice, *, live: bool) -> View:
    """`live` is whether the story is still paused by it."""
    details, what = notice.details, notice.details["what"]
    if what == assisting.OFFERED:
        return _directions(notice.text, details["offer_id"], details["directions"])
    if what == intensifying.RAISED:
        return View(
            f"{_LAMPS[details['level']]} {notice.text}", footer=tr(_MEANINGS[details["level"]])
        )
    text = f"{_ICONS[what]} {notice.text}"
    if not live:
        return View(text)
    if what == interrupting.INTERRUPTED:
        return View(
            text,
            footer=tr("Their next message says what should happen instead."),
            buttons=[
                Button(tr("Give an instruction"), instruction_form.id(), "main"),
                Button(tr("Never mind"), write_again.id(notice.id)),
            ],
        )
    way_on = Button(tr("Write another"), write_again.id(notice.id), "main")
    if details["origin"] == "narration":
        way_on = Button(tr("Undo"), rewinding.undo.id(notice.id))
    return View(
        text,
        footer=tr("No reason is needed. Play on when you are ready.") * (what == safety.SAFETY),
        buttons=[way_on],
    )
