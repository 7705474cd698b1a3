"""Edits to the table of names, and what a later load makes of them."""

import random
from contextlib import suppress

import pytest

from engine.canon.editing import Editor
from engine.canon.enrolling import enrol
from engine.canon.names import Names, read_names
from engine.canon.tables import canons
from engine.canon.work import Name, Someone
from engine.errors import PlayError
from engine.store.database import Database
from tests.support.databases import database_url


class Roll:
    def __init__(self, db: Database, canon_id: int) -> None:
        self.db, self.canon_id = db, canon_id

    async def load(self, *people: str) -> None:
        """Each is their labels, and any other names with a ~ before them."""
        found = [
            Someone(names[0], tuple(Name(n.lstrip("~"), is_label=n[0] != "~") for n in names))
            for names in map(str.split, people)
        ]
        async with self.db.write() as tx:
            await enrol(tx, self.canon_id, found)

    async def names(self) -> Names:
        async with self.db.read() as tx:
            return await read_names(tx, self.canon_id)

    async def edit(self, how: str, *arguments, **options) -> None:
        """An argument with an @ before it is a person."""
        names = await self.names()
        given = [names.pick(one[1:]) if one[0] == "@" else one for one in arguments]
        async with self.db.write() as tx:
            await getattr(Editor(tx, self.canon_id, names), how)(*given, **options)

    async def groups(self) -> list[str]:
        people = (await self.names()).people.values()
        return sorted(" ".join(sorted(one.text for one in p.aliases)) for p in people)


@pytest.fixture
async def roll(tmp_path):
    db = await Database.open(database_url(tmp_path))
    async with db.write() as tx:
        canon_id = await tx.insert(canons, server_id="1", name="Mill", key="mill", loaded_at=0)
    yield Roll(db, canon_id)
    await db.close()


@pytest.mark.parametrize("later", [("Ann ~Nan", "Bo ~Bee"), ("Bo ~Bee", "Ann ~Nan")])
async def test_a_merge_outlasts_a_changed_source_in_any_order(roll, later):
    await roll.load("Ann", "Bo")
    await roll.edit("merge", "@Bo", "@Ann", form="young")
    await roll.load(*later, "Cy")

    assert await roll.groups() == ["Ann Bee Bo Nan", "Cy"]
    ann = (await roll.names()).pick("Bo")
    assert (ann.name, {one.text for one in ann.aliases if one.form}) == ("Ann", {"Bo"})


async def test_a_split_outlasts_a_source_that_still_joins_them(roll):
    await roll.load("Ann Bo")
    await roll.edit("split", "@Ann", "Bo")
    await roll.edit("name", "@Ann", "Ann", "real")
    await roll.load("Bo Ann ~Nan")
    assert await roll.groups() == ["Ann Nan", "Bo"]


async def test_a_split_undoes_a_merge_and_a_merge_a_split(roll):
    await roll.load("Ann", "Bo", "Cy Di")
    await roll.edit("merge", "@Bo", "@Ann")
    await roll.edit("split", "@Ann", "Bo")
    await roll.edit("split", "@Cy", "Di")
    await roll.edit("merge", "@Di", "@Cy")
    await roll.load("Ann", "Bo ~Bee", "Cy Di")
    assert await roll.groups() == ["Ann", "Bee Bo", "Cy Di"]


async def test_a_name_removed_from_one_of_two_stays_the_others(roll):
    await roll.load("Ann ~Nan", "Anna ~Nan")
    await roll.edit("unname", "@Ann", "nan")
    await roll.load("Ann ~Nan", "Anna ~Nan")
    assert await roll.groups() == ["Ann", "Anna Nan"]


async def test_a_removed_person_stays_away_until_they_are_introduced(roll):
    await roll.load("Ann", "Monday")
    await roll.edit("unname", "@Monday", "Monday")
    await roll.load("Ann", "Monday")
    assert await roll.groups() == ["Ann"]
    await roll.edit("introduce", "Monday")
    await roll.load("Ann", "Monday ~Mon")
    assert await roll.groups() == ["Ann", "Mon Monday"]


async def test_edits_wait_out_a_load_of_the_wrong_file(roll):
    await roll.load("Ann", "Bo")
    await roll.edit("describe", "@Ann", name="Annabel")
    await roll.edit("describe", "@Bo", standing="role")
    await roll.load("Zed")
    await roll.load("Zed")
    await roll.load("Ann", "Bo")

    names = await roll.names()
    assert await roll.groups() == ["Ann Annabel", "Bo"]
    assert (names.pick("Ann").name, names.pick("Bo").standing) == ("Annabel", "role")


async def test_added_names_follow_when_the_source_joins_two_people(roll):
    await roll.load("Ann", "Bo")
    await roll.edit("name", "@Ann", "Nan")
    await roll.edit("name", "@Bo", "Bee")
    await roll.load("Ann Bo")
    assert await roll.groups() == ["Ann Bee Bo Nan"]


async def test_a_title_that_an_admin_gave_takes_no_ones_lines(roll):
    await roll.load("Ann")
    await roll.edit("name", "@Ann", "Captain", "title")
    await roll.load("Ann", "Captain")
    assert (await roll.names()).owner("captain").name == "Captain"


async def test_a_namesake_has_the_label_in_one_script_alone(roll):
    await roll.load("Ann")
    await roll.edit("namesake", "ann", "2.txt", "Ann the younger")
    await roll.load("Ann ~Nan")

    names = await roll.names()
    assert [names.owner("ann", p).name for p in ("1.txt", "2.txt")] == ["Ann", "Ann the younger"]
    await roll.edit("merge", "@Ann the younger", "@Nan")
    assert await roll.groups() == ["Ann Ann the younger Nan"]


@pytest.mark.parametrize(
    ("edit", "problem"),
    [
        (("name", "@Ann", "BO"), "/admin canon merge"),
        (("introduce", "bo"), "/admin canon merge"),
        (("name", "@Ann", "Nan"), "already"),
        (("name", "@Ann", "x" * 81), "80 characters"),
        (("unname", "@Ann", "Ann"), "rename"),
        (("unname", "@Ann", "Zed"), "no name of Ann"),
        (("merge", "@Ann", "@Nan"), "already"),
        (("split", "@Ann", "Ann"), "All the lines"),
        (("split", "@Bo", "Bo"), "no other name"),
    ],
)
async def test_an_edit_that_makes_no_sense_changes_nothing(roll, edit, problem):
    await roll.load("Ann ~Nan", "Bo")
    with pytest.raises(PlayError, match=problem):
        await roll.edit(*edit)
    assert await roll.groups() == ["Ann Nan", "Bo"]


@pytest.mark.parametrize("seed", range(25))
async def test_loading_the_same_source_again_undoes_no_run_of_edits(roll, seed):
    chance, source = random.Random(seed), ["A1 A2 ~N1", "B1 ~N1 ~N2", "C1 C2 C3", "D1", "E1 ~D1"]
    await roll.load(*source)
    for _ in range(12):
        names = await roll.names()
        one, other = (chance.choice(list(names.people.values())) for _ in range(2))
        who, whom = (f"@{names.distinct(person)}" for person in (one, other))
        own, some = chance.choice(one.aliases).text, chance.choice(["A2", "N1", "D1", "X1", "X2"])
        edits = [("merge", who, whom), ("split", who, own), ("split", who, own, whom)]
        edits += [("unname", who, own), ("name", who, some), ("name", who, own, "former")]
        edits += [("introduce", some), ("namesake", own, "2.txt"), ("namesake", own, "2.txt", whom)]
        with suppress(PlayError):
            await roll.edit(*chance.choice(edits))
        edited = await roll.groups()
        await roll.load(*chance.sample(source, len(source)))

        assert await roll.groups() == edited
        for rows in (await roll.names()).by_key.values():
            labels = [one.only_in for one in rows if one.is_label]
            assert len(labels) == len(set(labels))
