"""`/chapter plan`, `setup`, `confirm`, `review`, `end`, `reopen` and `report`, and their cards."""

from typing import Annotated

from bot.commands import chapter_views
from bot.commands.kit import Arg, Context, action, command
from bot.commands.views import Answer, Blank, Button, Form, View
from engine.adventure.chapter_cards import shown
from engine.adventure.plans import MAX_PLAN_LENGTH, MAX_SETUP_LENGTH, Setup
from engine.locales import tr, tr_later
from engine.play.adventure import chapter_planning, chapters
from engine.story.outbox import Notice

_DRAWING_UP = tr_later("A plan is being drawn up. The story stays where it is.")


@command("chapter plan")
async def plan(
    context: Context,
    direction: Annotated[str, Arg("Where the chapter heads, in your own words")] = "",
    goal: Annotated[str, Arg("What it must achieve")] = "",
    curve: Annotated[str, Arg("Its emotional temperature, such as: cold, warm, hot")] = "",
) -> Answer:
    """Have a plan proposed for the chapter, or offer your own"""
    engine, seat = context.engine, context.seat
    if not f"{direction}{goal}{curve}".strip():
        await chapter_planning.propose(engine, seat)
        return View(tr(_DRAWING_UP))
    await chapter_planning.edit(engine, seat, direction=direction, goal=goal, curve=curve)
    return None


@action("replan")
async def another_plan(context: Context, card_id: int) -> Answer:
    await chapter_planning.propose(context.engine, context.seat, card_id)
    return View(tr(_DRAWING_UP))


@action("plan-form", opens_form=True)
async def plan_form(context: Context, card_id: int) -> Answer:
    offered = await chapter_planning.on_offer(context.engine, context.seat, card_id)
    assert offered is not None and offered.plan is not None
    now, most = offered.plan, MAX_PLAN_LENGTH
    blanks = [
        Blank("direction", tr("Direction"), now.direction, "", most, long=True, required=True),
        Blank("goal", tr("What it must achieve"), now.goal, "", most, long=True, required=True),
        Blank(
            "curve", tr("Emotional temperature"), ", ".join(now.curve), tr("cold, warm, hot"), 60
        ),
    ]
    return Form(tr("The chapter's plan"), plan_filled.id(), blanks)


@action("plan-filled")
async def plan_filled(context: Context) -> Answer:
    typed = {key: context.values.get(key, "") for key in ("direction", "goal", "curve")}
    await chapter_planning.edit(context.engine, context.seat, **typed)
    return None


@command("chapter setup", opens_form=True)
async def setup(
    context: Context,
    answer: Annotated[str, Arg("Your answer to the first thing that the plan asks")] = "",
    premise: Annotated[str, Arg("What the story is about")] = "",
    characters: Annotated[str, Arg("Who the players are")] = "",
    others: Annotated[str, Arg("Who else matters")] = "",
) -> Answer:
    """Before a chapter opens, give the premise, your characters or the key others"""
    typed = {"premise": premise, "characters": characters, "others": others}
    given = {key: text for key, text in typed.items() if text.strip()}
    if (answer := answer.strip()) or given:
        await chapter_planning.set_up(context.engine, context.seat, given, unlabelled=answer)
        return None
    now = await chapter_planning.setup_of(context.engine, context.seat)
    blanks = [
        Blank(key, tr(label), getattr(now, key), tr(hint), MAX_SETUP_LENGTH, long=True)
        for key, (label, hint) in chapter_views.NEEDS.items()
    ]
    return Form(tr("Before the story begins"), setup_filled.id(), blanks)


@action("setup-form", opens_form=True)
async def setup_form(context: Context) -> Answer:
    return await setup.run(context)


@action("setup-filled")
async def setup_filled(context: Context) -> Answer:
    typed = {key: context.values.get(key, "") for key in Setup.model_fields}
    await chapter_planning.set_up(context.engine, context.seat, typed)
    return None


@command("chapter confirm")
async def confirm(context: Context) -> Answer:
    """Accept the plan that is on offer"""
    chapter = await chapter_planning.confirm(context.engine, context.seat)
    opens = chapter.mark == chapter.opened
    return View(
        tr(
            "Chapter {number} opens." if opens else "Chapter {number} follows the new plan.",
            number=chapter.number,
        )
    )


@action("plan-confirm")
async def confirm_card(context: Context, card_id: int) -> Answer:
    await chapter_planning.confirm(context.engine, context.seat, card_id)
    return None


@action("plan-keep")
async def keep_plan(context: Context, card_id: int) -> Answer:
    await chapter_planning.keep_plan(context.engine, context.seat, card_id)
    return None


@command("chapter review")
async def review(context: Context) -> Answer:
    """Report the plot's health and its risks, without advancing the story"""
    await chapters.review(context.engine, context.seat)
    return None


@command("chapter end")
async def end(
    context: Context,
    anyway: Annotated[bool, Arg("Close one that was found to have a grave fault")] = False,
) -> Answer:
    """End the chapter, and have it checked and written up"""
    chapter = await chapters.end(context.engine, context.seat, anyway=anyway)
    if chapter.phase == "playing":
        return None
    return View(tr("Chapter {number} is closed, and is being written up.", number=chapter.number))


@action("chapter-end")
async def end_card(context: Context, about: int) -> Answer:
    await chapters.end(context.engine, context.seat, about=about)
    return None


@command("chapter reopen")
async def reopen(context: Context) -> Answer:
    """Go back to play in a chapter that ended with a grave fault"""
    await chapters.reopen(context.engine, context.seat)
    return None


@action("chapter-reopen")
async def reopen_card(context: Context, about: int) -> Answer:
    await chapters.reopen(context.engine, context.seat, about=about)
    return None


@command("chapter report")
async def report(
    context: Context, number: Annotated[int | None, Arg("By default the last to close")] = None
) -> Answer:
    """Read a closed chapter's summary, anchor, changes and checks"""
    record = await chapters.record_of(context.engine, context.seat, number)
    return chapter_views.record_view(record.summary, shown(record))


def notice_card(notice: Notice) -> View:
    return chapter_views.card_view(notice, [button for button, _ in _controls(notice)])


def ways_on(notice: Notice) -> str:
    """The commands that stand for a card's buttons in a terminal."""
    return " ".join(filter(None, (way for _, way in _controls(notice))))


def _controls(notice: Notice) -> list[tuple[Button, str]]:
    card, about = notice.details["card"], notice.details.get("about")
    if card == "length":
        return [(Button(tr("End the chapter"), end_card.id(about)), tr("`/chapter end` ends it."))]
    if not notice.details.get("open"):
        return []
    if card == "faults":
        back = Button(tr("Back to play"), reopen_card.id(about), "main")
        return [
            (back, tr("`/chapter reopen` goes back to play.")),
            (
                Button(tr("Close it anyway"), end_card.id(about)),
                tr("`/chapter end anyway` closes it."),
            ),
        ]
    asks = bool(notice.details["proposal"]["needs"])
    accept = Button(tr("Confirm"), confirm_card.id(notice.id), "plain" if asks else "main")
    controls = [
        (accept, tr("`/chapter confirm` accepts it.")),
        (
            Button(tr("Edit"), plan_form.id(notice.id)),
            tr("`/chapter plan DIRECTION goal:… curve:…` edits it,"),
        ),
        (
            Button(tr("Another"), another_plan.id(notice.id)),
            tr("and `/chapter plan` alone draws another."),
        ),
    ]
    if asks:
        answer = Button(tr("Answer"), setup_form.id(), "main")
        controls.insert(0, (answer, tr("`/chapter setup` takes your answers.")))
    if notice.details["under_way"]:
        controls.append((Button(tr("Keep the old plan"), keep_plan.id(notice.id)), ""))
    return controls
