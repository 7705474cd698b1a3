"""What a chat may know stays the same through a new load, and a secret name stays secret."""

from engine.canon import library
from engine.play.canon import loading
from tests.scenarios.test_canon_admin import canon, load, stand
from tests.support.canon_admin import PLAY, talk, zip_of
from tests.support.panels import prompt_after, words
from tests.support.table import answer

FIRE, PADDED = "I burned your windmill", "\n" * 14 + PLAY


async def begin(table, text=PLAY, position="act 1 scene 2", **options):
    await table.start()
    await load(table, text, **options)
    await canon(table, "attach")
    await stand(table, position)


async def hide_queen(table, revealed="act 2 scene 2"):
    await canon(table, "name", person="Oda", name="Queen Isolde", kind="real", revealed=revealed)
    await canon(table, "person", person="Oda", rename="Queen Isolde")


async def test_a_chat_stays_at_its_scene(table):
    await begin(table, PADDED)
    await load(table)

    assert FIRE not in await prompt_after(table, "Why did you burn the windmill?")
    assert "Act I, Scene II" in await stand(table)


async def test_a_chat_stays_at_its_line(table):
    await begin(table, PADDED, "line 31")
    await load(table)
    assert "“line 17” (line 17)" in await stand(table)


async def test_a_name_is_still_revealed_in_its_scene(table):
    await begin(table)
    await hide_queen(table, "act 2 scene 1")
    await load(table, "\n" * 30 + PLAY)

    assert "Isolde" not in await stand(table, "act 1 scene 2")
    assert "Isolde" in await stand(table, "act 2 scene 1")


async def test_an_exports_names_go_by_its_own_lines(table):
    await begin(table)
    await hide_queen(table, "act 2 scene 1")
    (file,) = answer(await canon(table, "export")).attachments
    await load(table, PADDED)
    await load(table, table.env.backend.cdn.get(file.url), "a.zip", existing="replace")

    assert "Isolde" not in await stand(table, "act 1 scene 2")
    assert "Isolde" in await stand(table, "act 2 scene 1")


async def test_a_name_is_not_revealed_by_the_loss_of_its_file(table):
    files = {"1.txt": talk("Oda", "Wick"), "2.txt": talk("Oda", "Wick", about="crowns")}
    await begin(table, zip_of(files), "1.txt", filename="Mill.zip")
    await hide_queen(table, "2.txt")
    await load(table, files["1.txt"], "1.txt", name="Mill")

    assert "Isolde" not in await stand(table)


async def test_a_drafted_card_has_no_name_that_is_yet_to_be_revealed(table):
    await begin(table)
    await hide_queen(table)
    await canon(table, "cast", name="Wick", model=False)

    card = words(await table.host.slash(table.channel, "card show", name="Wick"))
    assert "Oda is Wick's" in card and "Isolde" not in card
    assert "called “Oda” already" in words(await canon(table, "cast", name="Oda", model=False))


async def test_a_chat_is_not_told_whose_mask_its_card_is(table):
    await begin(table)
    await canon(table, "merge", person="Oda", into="Marlow", revealed="act 2 scene 2")

    assert "Marlow" not in await stand(table)
    assert "Oda is Marlow" in await stand(table, "end")


async def test_a_canon_that_is_removed_during_a_load_stays_removed(table, monkeypatch):
    await load(table)

    async def remove(db, old, *arguments, **options):
        async with db.write() as tx:
            await library.remove(tx, old)

    monkeypatch.setattr(loading, "_loss", remove)

    assert "was removed while" in words(await load(table))
    assert "Mill" not in words(await canon(table, "list"))


async def test_a_canon_that_awaits_its_source_is_no_unfinished_load(table):
    async with table.env.bot.engine.db.write() as tx:
        await library.named_or_made(tx, str(table.guild.id), "Mill")
    listed = words(await canon(table, "list"))
    assert "no source yet" in listed and "not finished" not in listed
