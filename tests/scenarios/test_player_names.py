"""A player's state and affinity follow their id."""

from engine.story import branches, tree
from engine.world.snapshots import state_at
from tests.support.company import card, read, seated, the
from tests.support.table import patch


async def rename(table, member, nick: str) -> None:
    table.env.backend.edit_member(table.guild.id, member.id, {"nick": nick})
    await table.env.settle()


async def earns(table, member, name: str, item: str, liking: int) -> None:
    table.scribe.will_say(
        patch(
            {"op": "gain_item", "player": name, "item": item, "count": 1},
            {"op": "change_affinity", "character": "Oda", "player": name, "change": liking},
        )
    )
    await member.send(table.channel, f"I take the {item} from Oda.")


async def standing(table, member) -> tuple[str, list[str], int]:
    async with table.env.bot.engine.db.read() as tx:
        branch = await branches.branch_at(tx, str(table.channel.id))
        state = (await state_at(tx, await tree.get_node(tx, branch.head_id))).state
    player = state.players[str(member.id)]
    return player.name, list(player.inventory), state.roster["Oda"].affinity[str(member.id)]


async def test_through_a_new_display_name_and_a_persona(table):
    await table.start()
    await earns(table, table.ada, "Ada", "key", 1)
    await rename(table, table.ada, "Captain")
    await earns(table, table.ada, "Captain", "map", 2)
    await table.ada.slash(table.channel, "persona", name="Wren")
    await table.restart_bot()
    await earns(table, table.ada, "Wren", "oar", 4)
    assert await standing(table, table.ada) == ("Wren", ["key", "map", "oar"], 7)


async def test_whoever_takes_a_players_name_gets_nothing_of_theirs(table):
    await table.start()
    await earns(table, table.ada, "Ada", "key", 5)
    await rename(table, table.bob, "Ada")
    await earns(table, table.bob, "Ada (2)", "map", -2)
    assert await standing(table, table.ada) == ("Ada", ["key"], 5)
    assert await standing(table, table.bob) == ("Ada (2)", ["map"], -2)


async def test_a_rollback_to_before_a_name_changed_hands_keeps_the_two_apart(table):
    await table.start()
    await earns(table, table.bob, "Bob", "net", 1)
    await earns(table, table.ada, "Ada", "key", 5)
    await rename(table, table.ada, "Captain")
    await table.ada.send(table.channel, "Call me Captain.")
    await table.host.slash(table.channel, "rollback")
    await rename(table, table.bob, "Ada")
    await earns(table, table.bob, "Ada", "map", 2)
    await table.ada.send(table.channel, "I am still here.")
    assert await standing(table, table.bob) == ("Ada", ["net", "map"], 3)
    assert await standing(table, table.ada) == ("Captain", ["key"], 5)


async def test_a_seat_and_a_turn_follow_the_player(table):
    ada, bob = await seated(table, "Ada", "Bob", turns="in order")
    await rename(table, ada, "Bob")
    await bob.send(table.channel, "Me first.")
    assert not table.lead.requests and the(table, "It is Ada's turn")
    await ada.send(table.channel, "No, me.")
    assert len(table.lead.requests) == 2 and "Bob (2) → Bob" in read(card(table))
