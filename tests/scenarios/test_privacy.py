"""The privacy commands in Discord, leaving a server, and how long calls are kept."""

import pytest

from engine.play.privacy import erasing
from engine.play.privacy.keeping import Attendance, Custodian
from engine.store.schema import metadata
from tests.support.authoring import editing, open_study, rows, writing
from tests.support.evenings import open_evenings
from tests.support.play import press, with_options
from tests.support.table import answer, said

DAY_HOURS = 24


async def everything(table) -> str:
    names = [name for name in metadata.tables if name != "budget_accounts"]
    async with table.env.bot.engine.db.read() as tx:
        return str(
            [[tuple(row) for row in await tx.rows(metadata.tables[n].select())] for n in names]
        )


async def test_a_member_with_no_chat_reads_the_notice_and_is_told_who_gets_their_words(table):
    for command in ("chat privacy notice", "help"):
        assert "language model on the bot's own machine" in said(
            await table.bob.slash(table.channel, command)
        )
    assert "Nothing is held" in said(await table.bob.slash(table.channel, "chat privacy export"))


async def test_a_player_exports_and_erases_and_nothing_is_read_back(table):
    study = await open_study(table)
    zed = table.member("Quillon")
    table.lead.will_say(with_options("Quillon shows the zq1x.", "Haggle", "Swim"))
    message = await zed.send(table.channel, "I show the zq1x.")
    await press(zed, table.last_post(), "option")
    await study.calls(editing("shows the", "waves the"), writing("notes/plan", "Quillon has zq1x."))
    exported = answer(await zed.slash(table.channel, "chat privacy export"))
    assert b"I show the zq1x." in await exported.attachments[0].read()
    echoes = [row for row in await rows(table, "posts") if row.kind == "echo"]

    question = await zed.slash(table.channel, "chat privacy erase")
    assert "1 shared chat goes on" in said(question) and "zq1x" in await everything(table)
    await press(zed, answer(question), "privacy-erase")
    await zed.edit(message, "I show the zq1x again.")

    left = await everything(table)
    assert not [word for word in ("zq1x", "Quillon", str(zed.id)) if word in left]
    assert echoes and int(echoes[0].message_id) not in [post.id for post in table.posts()]
    assert "Oda pockets the coin." in await study.text()


@pytest.mark.parametrize(
    ("bot", "present", "absent", "erased"),
    [("1", [], True, True), ("2", [], True, False), ("1", [], False, False)],
    ids=["left", "another bot's token", "another shard's server"],
)
async def test_a_server_that_was_left_is_erased_after_its_grace(game, bot, present, absent, erased):
    await game.turn()
    await Custodian(game.engine).call_roll(Attendance("1", lambda _: False), ["server"])
    await Custodian(game.engine).call_roll(Attendance(bot, lambda _: absent), present)

    await game.later(hours=29 * DAY_HOURS)
    assert await game.rows("chats")
    await game.later(hours=2 * DAY_HOURS)

    left = {name for name in metadata.tables if await game.rows(name)}
    assert (left <= {"erasures", "token_scales", "budget_accounts"}) == erased, left


async def test_coming_back_cancels_a_servers_erasure(table):
    bot = table.env.bot
    await bot.on_guild_remove(bot.guilds[0])
    assert (await rows(table, "memberships"))[0].left_at
    await table.restart_bot()
    assert (await rows(table, "memberships"))[0].left_at is None


async def test_a_server_that_was_left_while_the_bot_was_offline_is_noticed(table):
    await table.restart_bot()
    await table.kill_bot()
    table.env.backend.remove_guild(table.guild.id)
    await table.start_bot()
    assert (await rows(table, "memberships"))[0].left_at


async def test_a_server_that_is_having_an_outage_is_not_taken_for_left(table):
    await table.start()
    await table.restart_bot()
    bot = table.env.bot
    table.env.backend.emit("GUILD_DELETE", {"id": str(table.guild.id), "unavailable": True})
    await table.env.settle()
    assert bot.guilds[0].unavailable

    await bot.on_ready()

    assert [row.left_at for row in await rows(table, "memberships")] == [None]


async def test_what_was_said_before_an_erasure_is_not_read_back_after_it(table):
    await table.start()
    await erasing.erase_player(table.env.bot.engine, str(table.ada.id), None)
    await table.kill_bot()
    # Discord's clock here is years behind the bot's.
    await table.ada.send(table.channel, "I carry the marzipan.")
    await table.bob.send(table.channel, "I row.")
    await table.start_bot()
    assert [row.text for row in await rows(table, "inputs")] == ["I row."]


async def test_a_calls_text_expires_and_later_its_cost(tmp_path, logs):
    async with open_evenings(tmp_path, call_text_days="2 days", call_cost_days=40) as game:
        Custodian(game.engine)
        await game.turn("I carry the marzipan.")
        first = (await game.rows("model_calls"))[0]
        await game.later(hours=DAY_HOURS)
        assert first.id in [row.call_id for row in await game.rows("call_texts")]

        await game.later(hours=2 * DAY_HOURS)
        assert first.id not in [row.call_id for row in await game.rows("call_texts")]
        assert not await game.rows("last_prompts") and first in await game.rows("model_calls")

        await game.later(hours=38 * DAY_HOURS)
        assert first not in await game.rows("model_calls")
