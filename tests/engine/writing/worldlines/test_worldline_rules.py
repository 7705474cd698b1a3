import math
import random

import pytest

from engine.story import bulk
from engine.writing.worldlines.drawing import colours_of
from engine.writing.worldlines.lines import UNSAVED
from engine.writing.worldlines.rows import SAVES_ON_A_PAGE, page_at, rows_of
from engine.writing.worldlines.survey import survey
from engine.writing.worldlines.words import sketch
from tests.support.worldlines import SHAPES


def ancestry(grove, node) -> list[int]:
    walk = [node.id]
    while parent := grove.nodes[walk[-1]].parent_id:
        walk.append(parent)
    return walk


def by_walking(grove) -> list[tuple[int, int | None, int | None]]:
    """Each save's line, with that line's parent and the turn at which it leaves it."""
    owners, ends, forks, found = {}, {}, {}, []
    for node in grove.saved:
        walk = ancestry(grove, node)
        met = next((one for one in walk if one in owners), None)
        line = owners.get(met)
        if met != node.id:
            if met is None or ends[line] != met:
                forks[len(ends) + 1] = (line, met and grove.nodes[met].turn_number)
                line = len(ends) + 1
            ends[line] = node.id
            owners = dict.fromkeys(walk, line) | owners
        found.append((line, *forks[line]))
    return found


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("seed", range(3))
async def test_lines_agree_with_a_walk_and_no_later_save_moves_one(grove, shape, seed):
    chance, before = random.Random(seed), []
    for number in range(25):
        await grove.grow(shape, [str(number)], chance)
        await grove.wander(shape, chance)
        lines = await grove.lines()
        colours = colours_of(lines)
        on = {stop.name: line for line in lines for stop in line.stops}
        now = [
            (one.number, one.parent and one.parent.number, one.fork and one.fork.turn, colours[one])
            for one in (on[str(at)] for at in range(number + 1))
        ]
        assert [one[:3] for one in now] == by_walking(grove)
        assert now[:-1] == before
        before = now
        is_saved = any(grove.head.id in ancestry(grove, node) for node in grove.saved)
        assert (on["You are here"].number != UNSAVED) == is_saved
    assert all(colours[line] != colours.get(line.parent) for line in lines)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("seed", range(3))
async def test_following_the_rails_upwards_meets_exactly_a_stops_ancestors(grove, shape, seed):
    chance = random.Random(seed)
    await grove.grow(shape, [str(number) for number in range(40)], chance)
    await grove.wander(shape, chance)
    node_of = {str(at): node for at, node in enumerate(grove.saved)} | {"You are here": grove.head}
    rows = list(rows_of(await grove.lines()))

    passed, lanes = [set()], rows[0].above
    for row in rows:
        assert row.above == lanes
        lanes = row.below
        if row.stop is None:
            passed.append(set(passed[-1]))
            continue
        node = node_of[row.stop.name]
        assert row.is_tied == (node.id in passed[-1])
        passed[-1].add(node.id)
        assert passed[-1] == {one.id for one in node_of.values()} & set(ancestry(grove, node))
        assert row.stop in row.line.stops
        del passed[len(lanes) :]
    assert not lanes
    assert sorted(row.stop.name for row in rows if row.stop) == sorted(node_of)


async def test_lines_part_where_the_story_did_though_no_save_is_there(grove):
    await grove.play(4)
    await grove.save("weir")
    await grove.play(6)
    await grove.save("sea")
    await grove.save("sea too")
    grove.back(3)
    await grove.play(1)
    await grove.save("marsh")
    grove.back(99)
    await grove.play(1)
    await grove.save("other greeting")
    await grove.play(1, "day_end")

    assert sketch(page_at(await grove.lines())).splitlines() == [
        "├─╮",
        "│ ● 1. other greeting — Opening · Day 1 · Line 3, from the start",
        "│ ◎ You are here — Opening · Day 2 · Not saved",
        "● 2. weir — Turn 4 · Day 1 · Line 1",
        "├─╮",
        "│ ● 3. marsh — Turn 8 · Day 1 · Line 2, from turn 7",
        "● 4. sea — Turn 10 · Day 1 · Line 1",
        "● 5. sea too — Turn 10 · Day 1 · Line 1",
    ]


@pytest.mark.parametrize("shape", ["stairs", "bush"])
async def test_hundreds_of_saves_take_few_lanes_and_each_is_on_one_page(grove, shape):
    names = [str(number) for number in range(203)]
    await grove.grow(shape, names, random.Random(1))
    lines = await grove.lines()
    opened = page_at(lines)
    pages = [page_at(lines, number) for number in range(opened.count)]

    assert opened.here in opened.rows
    assert sorted(one.name for page in pages for one in page.saves) == sorted(names)
    assert {len(page.saves) for page in pages[:-1]} == {SAVES_ON_A_PAGE}
    assert max(len(row.above) for row in rows_of(lines)) <= 1.5 * math.log2(len(names))
    assert (page_at(lines, -4).number, page_at(lines, 10**30).number) == (0, opened.count - 1)


async def test_a_long_chat_has_no_more_rows_read_than_a_short_one(grove, monkeypatch):
    async def rows_read() -> int:
        counts, rows = [], type(grove.tx).rows

        async def counting(tx, query, **params):
            counts.append(len(found := await rows(tx, query, **params)))
            return found

        with monkeypatch.context() as patched:
            patched.setattr(type(grove.tx), "rows", counting)
            await survey(grove.tx, grove.head)
        return sum(counts)

    await grove.grow("stairs", ["a", "b", "c"], random.Random(1))
    await grove.play(1)
    short = await rows_read()
    added = await bulk.append_all(grove.tx, grove.head, [bulk.NewNode("turn", [0, 0])] * 500)
    grove.head = added[-1][0]
    assert await rows_read() == short
