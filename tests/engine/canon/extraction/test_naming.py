import pytest
import sqlalchemy as sa

from engine.canon.tables import canon_appearances, canon_names
from engine.play.canon import extracting
from tests.support.extractions import ADMIN

MASKS = """\
SCENE The mill
Enter Oda, Bram, Wren
Oda: In the war they called me Heron.
Bram: My friend Tobit sails for Norland. Hope is all that he has.
Wren: My real name is Bram, and I hope that Lord Oda forgives it.
Oda: A Stranger's mother came. She saw us.
"""
HERON = {"first": 2, "last": 2, "person": "Oda", "name": "Heron", "kind": "code name"}
FRIEND = {"first": 3, "last": 3, "who": "Tobit", "role": "friend", "other": "Bram"}


async def added(desk) -> list[str]:
    found = (await desk.names()).by_key.values()
    return [alias.text for aliases in found for alias in aliases if alias.origin == "model"]


async def test_a_name_is_added_from_the_line_that_reveals_it(desk):
    await desk.read(MASKS, names=[HERON])

    names = await desk.names()
    [alias] = names.by_key["heron"]
    assert names.pick("Heron").name == "Oda"
    assert (alias.kind, alias.since_path, alias.since_line) == ("code name", "ferry.txt", 3)
    async with desk.engine.db.read() as tx:
        assert await tx.row(sa.select(canon_appearances).filter_by(key="heron"))


async def test_a_name_moves_with_its_line_and_goes_with_it(desk):
    await desk.read(MASKS, names=[HERON])
    await desk.load("\n\n" + MASKS)
    await extracting.restore(desk.engine, desk.canon)
    assert (await desk.names()).by_key["heron"][0].since_line == 5

    await desk.read(MASKS.replace("Heron", "often"))
    assert await added(desk) == []


@pytest.mark.parametrize(
    "change",
    [
        {"first": 3, "last": 3},
        {"first": 90, "last": 90},
        {"person": "Wren"},
        {"name": "me"},
        {"kind": "spelling"},
        {"first": 3, "last": 3, "person": "Bram", "name": "Norland"},
    ],
)
async def test_a_name_that_the_lines_do_not_give_is_not_added(desk, change):
    await desk.read(MASKS, names=[HERON | change])
    assert await added(desk) == []


async def test_a_name_that_an_admin_removed_stays_away(desk):
    await desk.read(MASKS, names=[HERON])
    async with desk.engine.db.write() as tx:
        await tx.run(canon_names.update().filter_by(text="Heron").values(removed=True))

    await desk.read("\n" + MASKS, names=[HERON])
    assert await added(desk) == []


async def test_two_people_are_never_merged_but_the_audit_suggests_it(desk):
    real = {"first": 4, "last": 4, "person": "Wren", "name": "Bram", "kind": "real"}
    await desk.read(MASKS, names=[real])

    [merge] = (await extracting.audit(desk.engine, ADMIN, "")).merges
    assert (merge.one, merge.other, merge.first) == ("Wren", "Bram", 5)
    assert (len((await desk.names()).people), await added(desk)) == (3, [])


async def test_someone_who_is_only_spoken_of_is_added(desk):
    unnamed = {"first": 5, "last": 5, "who": "Stranger's mother", "role": "enemy", "other": "Oda"}
    made = await desk.read(MASKS, relations=[FRIEND, unnamed])

    names = await desk.names()
    assert [one.fault for one in made] == ["", ""]
    assert [names.pick(one.who).standing for one in made] == ["named", "relative"]


@pytest.mark.parametrize("who", ["Zeb", "She", "Hope", "Lord Oda", "friend", "Heron"])
async def test_what_is_not_a_new_name_in_the_lines_makes_no_person(desk, who):
    [bond] = await desk.read(MASKS, relations=[FRIEND | {"who": who, "last": 5}])

    assert await added(desk) == []
    assert bond.fault
