import random

import pytest
import sqlalchemy as sa

from engine.errors import Stale
from engine.story import branches, tree
from engine.story.tables import nodes, segments


@pytest.fixture
async def root(tx, chat):
    return await tree.plant(tx, chat.id)


async def segment_count(tx):
    return await tx.value(sa.select(sa.func.count()).select_from(segments))


@pytest.mark.parametrize(("seed", "forking"), [(1, 0.03), (2, 0.2), (3, 0.5), (4, 1.0)])
async def test_ancestry_agrees_with_a_walk_up_the_parents(tx, root, seed, forking):
    chance, grown, node = random.Random(seed), {root.id: root}, root
    for _ in range(60):
        parent = chance.choice(list(grown.values())) if chance.random() < forking else node
        node = await tree.append(tx, parent, chance.choice(["turn", "turn", "correction"]))
        grown[node.id] = node

    for head in grown.values():
        walk = [head]
        while walk[0].parent_id:
            walk.insert(0, grown[walk[0].parent_id])
        depth = chance.randint(0, head.depth + 1)
        assert sorted(await tx.values(tree.line_ids(head))) == [node.id for node in walk]
        assert await tree.line(tx, head, from_depth=depth) == walk[depth:]
        assert head.turn_number == sum(node.kind == "turn" for node in walk) - 1

        marked = chance.sample(list(grown), 3)
        wanted = next((node for node in reversed(walk) if node.id in marked), None)
        assert await tree.nearest(tx, head, nodes.c.id.in_(marked)) == wanted


async def test_nearest_reaches_the_root_from_every_depth(tx, root):
    head = root
    for _ in range(70):
        head = await tree.append(tx, head, "turn")
        assert await tree.nearest(tx, head, nodes.c.kind == "root") == root


async def test_swipes_start_no_segments_but_a_fork_does(tx, root):
    line = [root]
    for kept in [0, 2, 1, 2, 0]:
        takes = [await tree.append(tx, line[-1], "turn") for _ in range(3)]
        line.append(takes[kept])
    assert await segment_count(tx) == 1

    fork = await tree.append(tx, line[2], "turn")
    assert await segment_count(tx) == 1
    await tree.append(tx, fork, "turn")
    assert await segment_count(tx) == 2


async def test_swiping_to_and_fro_carries_a_correction_over_only_once(tx, root):
    first = await tree.append(tx, root, "turn")
    second = await tree.append(tx, root, "turn", take_of=first.id)
    corrected = await tree.append(tx, first, "correction")

    carried = await tree.carry_over(tx, corrected, first, onto=second)
    assert (carried.parent_id, carried.first_take) == (second.id, corrected.id)
    assert await tree.carry_over(tx, carried, second, onto=first) == corrected
    assert await tree.carry_over(tx, corrected, first, onto=second) == carried


async def test_a_head_moves_only_from_where_it_was_read(tx, chat, root):
    first, second = [await tree.append(tx, root, "turn") for _ in range(2)]
    branch = await branches.add_branch(tx, chat.id, "main", root.id)
    await branches.move_head(tx, branch, first.id)
    with pytest.raises(Stale):
        await branches.move_head(tx, branch, second.id)
    assert (await branches.get_branch(tx, branch.id)).head_id == first.id
