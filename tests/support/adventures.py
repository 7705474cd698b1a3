"""Ways to start an adventure and get into play.

    await start_adventure(table)   # In Discord.
    await start_adventure_in(game)  # With no Discord.

Both leave chapter 1 open after the greeting, and use up none of the lead's or scribe's scripts.
"""

from engine.adventure import marking
from engine.adventure.chapters import Chapter, chapter_at
from engine.adventure.plans import Plan, Setup
from engine.play import starting
from engine.play.adventure import chapters
from engine.story import branches, chats, tree
from engine.story.outbox import Notice
from engine.story.settings import settings_for
from tests.support.evenings import HERE
from tests.support.table import FERRYWOMAN, card_file

PLAN = Plan(direction="Someone follows the ferry.", goal="Reach the far bank.")


async def open_chapter(engine, place_id, plan: Plan = PLAN, *, style: str = "", **settings) -> None:
    """Open the next chapter at once, with no opening scene. `settings` are set for the chat first.

    With `style=None` it is opened as players open it: its style is compiled, and its scene written.
    """
    await engine.idle()
    async with engine.db.write() as tx:
        branch = await branches.branch_at(tx, str(place_id))
        chat = await chats.get_chat(tx, branch.chat_id)
        await chats.change_chat(tx, chat.id, settings=chat.settings | settings)
        chosen = await settings_for(tx, chat.server_id, await chats.get_chat(tx, chat.id))
        head = await tree.get_node(tx, branch.head_id)
        after, by = await chapter_at(tx, head), chat.started_by
        node = await marking.open_chapter(
            tx, branch, head, plan, after=after, setup=Setup(), settings=chosen, by=by
        )
        if style is not None:
            await marking.put_style(tx, chapter := await chapter_at(tx, node), style)
            await marking.scene_tried(tx, chapter)
    engine.chores.wake(branch.id)
    await engine.idle()
    await engine.show(str(place_id))


async def begin_adventure(table, card: dict = FERRYWOMAN, channel=None) -> None:
    """As far as the first chapter's plan, which waits to be confirmed."""
    channel = channel or table.channel
    await table.host.slash(channel, "card load", file=card_file(card))
    await table.host.slash(channel, "start", card=card["name"], style="adventure")


def cards_of(table, title: str, channel=None) -> list:
    """The posts whose titles hold this."""
    posts = table.posts(channel)
    return [post for post in posts if any(title in (one.title or "") for one in post.embeds)]


def card_of(table, title: str, channel=None):
    (card,) = cards_of(table, title, channel)
    return card


async def start_adventure(table, card: dict = FERRYWOMAN, channel=None, **options) -> None:
    """`options` are those of `open_chapter`."""
    channel = channel or table.channel
    await begin_adventure(table, card, channel)
    await open_chapter(table.env.bot.engine, channel.id, **options)
    await table.env.settle()


async def start_adventure_in(game, card: str = "Oda", place: str = HERE, **options) -> None:
    """It takes the place of the chat that the game began with."""
    await game.do(starting.start_chat, card, style="adventure", place=place)
    await open_chapter(game.engine, place, **options)


async def chapter_in(engine, place_id=HERE) -> Chapter | None:
    async with engine.db.read() as tx:
        branch = await branches.branch_at(tx, str(place_id))
        return await chapter_at(tx, await tree.get_node(tx, branch.head_id))


async def chapter_cards(game, card: str, place: str = HERE) -> list[Notice]:
    """Those of one sort, such as "plan" or "end", that are showing in a game."""
    notices = (message.notice for message in await game.stage.messages(place))
    return [one for one in notices if one and one.kind == "chapter" and one.details["card"] == card]


async def play_chapter(game, *replies: str, place: str = HERE) -> None:
    """Play a turn for each reply, end the chapter, and open the next with no scene."""
    for reply in replies:
        game.server.lead.will_say(reply)
        await game.turn(place=place)
    await game.do(chapters.end, place=place)
    await open_chapter(game.engine, place)
