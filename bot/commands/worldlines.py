"""`/saves`: the picture of the worldlines, and what a save that is picked from it offers."""

from bot.commands import branches, rewinding
from bot.commands.kit import Context, action, command
from bot.commands.views import Answer, Button, Choice, Menu, View, page_buttons
from engine.locales import joined, tr, trc, trn
from engine.play.rewinding import find_save, scenes_of
from engine.play.room import worldlines
from engine.writing.worldlines.rows import SAVES_ON_A_PAGE, Page
from engine.writing.worldlines.words import sketch


@command("saves")
async def saves(context: Context) -> Answer:
    """Draw this chat's saves and their worldlines, to load one or branch from it"""
    return await saves_page.run(context)


@action("saves")
async def saves_page(context: Context, number: int | None = None) -> Answer:
    drawn = await worldlines.draw(context.engine, context.seat, number)
    if drawn is None:
        return View(tr("This chat has no saves yet. `/save` makes one."))
    page, picture, notes = drawn.page, drawn.picture, [drawn.page.place]
    if page.here_page != page.number:
        notes.append(
            tr(
                "You are on page {here_page:,}, at {when}",
                here_page=page.here_page + 1,
                when=page.here.when,
            )
        )
    if picture.unwritten:
        notes.append(
            tr(
                "No installed font can write {names}",
                names=trn("{count:,} name", "{count:,} names", picture.unwritten),
            )
        )
    choices = [
        Choice(
            f"{at}. {one.name}" if picture.unwritten else one.name,
            str(one.save_id),
            drawn.scenes.get(one.save_id, ""),
        )
        for at, one in enumerate(page.saves, start=1)
    ]
    return View(
        title=tr("Saves"),
        footer=joined(trc("between sentences", ". "), filter(None, notes)),
        file=("worldlines.png", picture.png),
        alt=picture.alt,
        sketch=sketch(page),
        menu=Menu(tr("Pick a save, to load it or branch from it"), picked.id(page.number), choices),
        buttons=_turning(page),
    )


def _turning(page: Page) -> list[Button]:
    near = page_buttons(page.total, page.number, saves_page.id, SAVES_ON_A_PAGE)
    first = [Button(trc("page", "First"), saves_page.id(0))] * (page.number > 1)
    last = [Button(trc("page", "Last"), saves_page.id(page.count - 1))] * (
        page.number < page.count - 2
    )
    return [*first, *near, *last]


@action("savepick")
async def picked(context: Context, page: int) -> Answer:
    save = await find_save(context.engine, context.seat, context.values.get("choice"))
    (scene,) = await scenes_of(context.engine, [save])
    return View(
        scene,
        title=save.name,
        footer=tr("Load moves this story there. Branch starts a second one from there."),
        buttons=[
            Button(trc("a save", "Load"), load.id(save.id), "main"),
            Button(trc("verb", "Branch"), branch.id(save.id), emoji="🌿"),
            Button(tr("All saves"), saves_page.id(page)),
        ],
    )


@action("saveload")
async def load(context: Context, save_id: int) -> Answer:
    save = await find_save(context.engine, context.seat, str(save_id))
    return await rewinding.load.run(context, save.name)


@action("savebranch")
async def branch(context: Context, save_id: int) -> Answer:
    opened = await worldlines.branch_from(context.engine, context.seat, context.open_place, save_id)
    return branches.pointing_to(context, opened)
