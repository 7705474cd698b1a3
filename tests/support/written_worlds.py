"""A story with lore of its own, an edited chapter and notes."""

from engine.play import days
from engine.play.room import authoring, books
from tests.scenarios.test_chat_lore import ASKING, BELL, calling, delete, entry, shelve, write
from tests.support.authoring import editing, writing
from tests.support.evenings import HERE, Evenings
from tests.support.list_stage import host_at

NOTE = "# Plans\n\nThe ferry sinks on day 3. 渡口"


async def coauthor(play: Evenings, *calls) -> None:
    """One round of the co-author's, in the story's own place."""
    room = await play.do(authoring.open_room, None)
    play.server.lead.will_call(*calls)
    play.server.lead.will_say("That is done.")
    await authoring.hear(play.engine, host_at(HERE), room, "Polish it.")
    await play.idle()
    await play.do(authoring.close_room)


async def book_of(play: Evenings, chat_name: str, server: str = "server") -> str:
    order = books.Order("markdown", title="Ferry")
    made = await books.export_named(play.engine.db, chat_name, order, server_id=server, home="")
    return made.files[0][1].decode()


async def write_up(play: Evenings) -> None:
    await shelve(play, entry("Silver Bell", BELL, "bell"))
    await calling(play, ASKING, write())
    await calling(play, "Delete the Silver Bell entry.", delete("Silver Bell"))
    play.server.lead.will_say("Oda pockets the coin.\n\nThe water is black.")
    await play.turn("I pay. How is Wren?")
    await coauthor(play, editing("black", "grey"), writing("notes/Plans", "None yet."))
    await coauthor(play, editing("grey", "green"), writing("notes/Plans", NOTE))
    await play.turn("I row.")
    await play.do(days.end)
    await calling(play, "I wake, and think of Wren.", write("老王", "他是船夫。"))
    await coauthor(play, writing("notes/人物", "老王 is her uncle."))
