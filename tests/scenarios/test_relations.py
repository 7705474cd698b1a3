"""`/play relations`, through Discord."""

from dataclasses import replace

from engine.canon.reading.work_reader import read_work
from engine.canon.work import Name, Someone, Text
from engine.play.canon import circle_company
from tests.support.canon_storing import store
from tests.support.fonts import without_chinese_font
from tests.support.panels import (
    buttons,
    choose,
    menu,
    other_server,
    press,
    press_id,
    suggested,
    words,
)
from tests.support.table import FERRYWOMAN, answer, patch

PLAY = """THE FERRY

DRAMATIS PERSONAE

ODA\ta ferrywoman.
TOM\tbrother to Oda.
WREN\ta toll keeper.
SPRAKE\ta smuggler.

ACT I

SCENE I\tThe quay.

\t[Enter ODA, TOM, WREN and a Messenger]

ODA\tThe rope is cut.
TOM\tI saw no one by the water.
WREN\tThe toll is still owed.
Messenger\tThe tide turns.

\t[Exeunt]

SCENE II\tThe marsh.

\t[Enter ODA and SPRAKE]

SPRAKE\tI cut the rope.
ODA\tThen you will swim.

\t[Exeunt]
"""
SISTER = FERRYWOMAN | {"description": "{{char}} rows with her rival Tom. Her aunt Maud bakes."}


async def circle(table, character: str = "", who=None):
    options = {"character": character} if character else {}
    return await (who or table.ada).slash(table.channel, "play relations", **options)


async def turn(table, who, *ops: dict, reply: str = "Oda nods at Wren and Piet."):
    table.lead.will_say(reply)
    table.scribe.will_say(patch(*ops))
    await who.send(table.channel, "I wave.")


def relate(other: str, text: str, character: str = "Oda") -> dict:
    return {"op": "set_relationship", "character": character, "other": other, "text": text}


def liking(player: str, change: int) -> dict:
    return {"op": "change_affinity", "character": "Oda", "player": player, "change": change}


async def with_canon(table, card: dict = SISTER) -> None:
    await table.start(card)
    await table.host.slash(table.channel, "admin canon load", file=("ferry.txt", PLAY.encode()))
    await table.host.slash(table.channel, "admin canon attach", canon="ferry")


async def test_canon_card_and_play_meet_in_one_dot_and_each_gives_its_evidence(table):
    await with_canon(table)
    await turn(table, table.ada, {"op": "enter", "character": "Wren"}, relate("Wren", "old friend"))

    shown = await circle(table)

    for line in (
        "Tom — brother, rival · from canon, card",
        "Wren — friend · from canon, play",
        "Maud — aunt · from card",
        "Sprake — 1 mention · from canon",
    ):
        assert line in words(shown)
    assert "Messenger" not in words(shown) and answer(shown).flags.ephemeral
    (picture,) = answer(shown).attachments
    assert table.env.backend.cdn.get(picture.url).startswith(b"\x89PNG")
    assert "Oda at the centre" in picture.description and "Maud, aunt" in picture.description

    await table.restart_bot()
    why = await choose(table.ada, shown, "Evidence: Tom")
    assert "ferry.txt, line 6\nTOM brother to Oda." in words(why)
    assert "I saw no one by the water." in words(why)
    assert "Oda's card: “Oda rows with her rival Tom.”" in words(why)
    toms = await press(table.ada, why, "Tom's circle")
    assert "Oda — sibling, rival" in words(toms) and "Sprake" not in words(toms)
    wrens = await choose(table.ada, toms, "Wren's circle")
    assert "Oda's note on Wren: “old friend”" in words(
        await choose(table.ada, wrens, "Evidence: Oda")
    )


async def test_each_player_sees_only_their_own_standing_and_it_rewinds(table):
    await table.start()
    assert "Oda's circle is empty so far" in words(await circle(table))
    await turn(table, table.ada, liking("Ada", 7), relate("Ada", "owes her a coin"))
    await turn(table, table.bob, liking("Bob", -9), relate("Bob", "bitter enemy"))

    adas, bobs = await circle(table), await circle(table, who=table.bob)

    assert "Ada (you) — trust +7, spoke in 1 of the last 2 turns · from play" in words(adas)
    assert "Bob" not in words(adas) + answer(adas).attachments[0].description + str(menu(adas))
    assert "Ada, trust +7, talks often" in answer(adas).attachments[0].description
    assert "Bob (you) — enemy, trust -9" in words(bobs) and "Ada" not in words(bobs)
    assert "owes her a coin" in words(await choose(table.ada, adas, "Evidence: Ada (you)"))
    assert "empty so far" in words(await circle(table, who=table.host))
    assert "Only characters have circles" in words(await circle(table, "bob"))
    assert await suggested(table.ada, table.channel, "play relations", "character") == ["Oda"]

    await table.host.slash(table.channel, "rollback", turns=1)
    assert "empty so far" in words(await circle(table, who=table.bob))


async def test_a_character_without_a_card_knows_whom_it_has_spoken_with(table):
    await table.start()
    await turn(table, table.bob)
    secret = {"op": "describe_character", "character": "Piet", "aspect": "secret", "text": "A spy"}
    await turn(table, table.ada, {"op": "enter", "character": "Piet"}, secret)
    await turn(table, table.ada, relate("Oda", "same species", "Piet"))

    shown = await circle(table, "piet")

    assert "Ada (you) — trust 0, spoke in 2 of the last 3 turns" in words(shown)
    why = words(await choose(table.ada, shown, "Evidence: Oda"))
    assert "In a scene together for 2 turns." in why and "species" not in why and "spy" not in why
    assert "Bob" not in words(await circle(table, "Piet", table.bob))


async def test_a_circle_holds_no_one_whom_the_chat_has_yet_to_come_to(table):
    await with_canon(table, FERRYWOMAN)
    before = await circle(table, "Sprake")
    his = buttons(await choose(table.ada, before, "Evidence: Oda"))["Sprake's circle"]

    await table.host.slash(table.channel, "chat canon", position="Act I, Scene I: The quay")

    shown = words(await circle(table))
    assert "Wren" in shown and "Sprake" not in shown and "As far as ferry: Act I" in shown
    assert "no character called" in words(await circle(table, "Sprake"))
    assert "Sprake" not in await suggested(table.ada, table.channel, "play relations", "character")
    assert "not part of this story" in words(await press_id(table.ada, table.channel, his))


async def test_a_real_name_stays_hidden_until_the_source_reveals_it(table):
    await with_canon(table, FERRYWOMAN)
    work = read_work([Text("ferry.txt", tuple(PLAY.splitlines()))])
    wren = next(one for one in work.people if one.name == "Wren")
    real = Name("Isolde", "real", since=("ferry.txt", 27))
    others = [one for one in work.people if one is not wren]
    work = replace(work, people=(*others, Someone("Isolde", (*wren.names, real))))
    await store(table.env.bot.engine.db, str(table.guild.id), "ferry", work)
    assert "Isolde —" in words(await circle(table))
    asking = (table.ada, table.channel, "play relations", "character")
    assert await suggested(*asking, "wr") == ["Wren"]
    assert "Isolde's circle" in words(await circle(table, "Wren"))

    await table.host.slash(table.channel, "chat canon", position="Act I, Scene I: The quay")

    shown = await circle(table)
    assert "Wren —" in words(shown) and "Isolde" not in words(shown) + str(menu(shown))
    assert "no character called" in words(await circle(table, "Isolde"))
    assert await suggested(*asking, "iso") == []


async def test_the_reader_keeps_a_place_among_the_ten_and_the_rest_are_listed(table):
    friends = [f"- Guest{letter}: friend" for letter in "abcdefghijk"]
    text = "\n".join(["Relationships:", *friends, "- Zed: brother", "- Guard: friend"])
    await table.start(FERRYWOMAN | {"description": text})
    await turn(table, table.ada)

    shown = await circle(table)

    assert "1. Zed — brother" in words(shown) and "10. Ada (you)" in words(shown)
    assert "and 3 more" in answer(shown).attachments[0].description
    rest = words(await press(table.ada, shown, "+3 more"))
    assert "Guestk — friend" in rest and "Guard" not in rest + words(shown)


async def test_an_id_from_another_server_reaches_nothing(table):
    await with_canon(table)
    why = await choose(table.ada, await circle(table), "Evidence: Tom")
    toms, odas = (buttons(why)[f"{name}'s circle"] for name in ("Tom", "Oda"))
    admin, general = await other_server(table)

    assert "No chat is running here" in words(await press_id(admin, general, toms))
    await admin.slash(general, "start", card="Hetty")
    evidence = f"gr:circlewhy:{odas.split(':')[-1]}:{toms.split(':')[-1]}:0"
    for forged in (toms, odas, evidence):
        assert "not part of this story" in words(await press_id(admin, general, forged))
    assert "no longer works" in words(await press_id(admin, general, "gr:circlemenu:x", "what"))


async def test_without_a_font_the_list_names_those_whom_the_picture_numbers(table, monkeypatch):
    without_chinese_font(monkeypatch)
    await table.start({"name": "阿青", "description": "老周是她的师父。她的哥哥很高。"})

    shown = words(await circle(table))

    assert "1. 老周 — mentor · from card" in shown and "2." not in shown
    assert "No installed font can write 2 names" in shown


async def test_a_whisper_counts_as_speaking_for_its_player_alone(table):
    await table.start()

    await table.ada.slash(table.channel, "play whisper", text="Psst.")

    assert "Ada (you) — trust 0" in words(await circle(table))
    assert "empty so far" in words(await circle(table, who=table.bob))


async def test_one_who_spoke_long_ago_is_still_in_the_circle(table, monkeypatch):
    monkeypatch.setattr(circle_company, "COUNTED_NODES", 1)
    await table.start()
    for who in (table.ada, table.bob, table.bob, table.bob):
        await turn(table, who)

    assert "Ada (you) — trust 0, no talk lately" in words(await circle(table))


async def test_a_storyteller_opens_on_someone_in_its_story(table):
    people = {"Piet": {"relationships": {"Wren": "her oldest friend"}}, "Wren": {}}
    opening = {"present": {"Piet": "Mending nets"}}
    stated = {"greenroom": {"characters": people, "openings": [opening]}}
    await table.start({"name": "The Marsh", "first_mes": "Fog.", "extensions": stated})

    shown = await circle(table)

    assert "Piet's circle" in words(shown) and "Wren — friend · from card" in words(shown)
    assert "as the story opens" in words(await choose(table.ada, shown, "Evidence: Wren"))
