"""Export, import and export again; and play that goes on from an import."""

import json
import random
import re

import pytest
import sqlalchemy as sa
import yaml

from engine.days import line, plans
from engine.days.memory import memory_at
from engine.play import cards, days, playing, rewinding, state, swipes, worlds
from engine.play.access import table_of
from engine.settlement.boundaries import settlements_at
from engine.store.schema import metadata
from engine.story import tree, turns
from engine.story.tables import chats
from engine.world.deltas import Edit
from engine.world.snapshots import state_at
from tests.support.evenings import HERE, before_each_statement, failing, open_evenings
from tests.support.list_stage import host_at
from tests.support.table import FERRYWOMAN, card_file
from tests.support.worlds import (
    ACTION,
    FROZEN,
    NASTY,
    PLAN,
    bring_in,
    edit,
    export_again,
    export_of,
    op,
    play_everything,
    take_up,
    tell,
)


async def all_that_play_reads(play, chat_name: str) -> list:
    """Read as the engine reads it, and not as the archive does."""
    async with play.engine.db.read() as tx:
        branch_rows = metadata.tables["branches"]
        query = sa.select(branch_rows.c.head_id).join(chats).where(chats.c.name == chat_name)
        head = await tree.get_node(tx, await tx.value(query))
        found = []
        for node in await tree.line(tx, head, from_depth=0):
            known = await state_at(tx, node)
            found += [node.kind, node.turn_number, node.day, known.state.model_dump_json()]
            found += [known.turns_behind, known.warnings]
        for turn in await turns.read_turns(tx, head, from_depth=0):
            found += [(one.player_id, one.name, one.kind, one.text) for one in turn.inputs]
            found += [turn.reply.text, turn.reply.options, turn.reply.origin]
        for day in await line.days_of(tx, head):
            found += [day.record, await memory_at(tx, day.boundary)]
            for plan in await plans.plans_of(tx, day.last, day.number):
                found += [plan.name, plan.text, await plans.outline_at(tx, plan.node_id)]
            if closing := day.boundary:
                found += [closing.whole, closing.closed_by, closing.errors]
                found += [one.record for one in await settlements_at(tx, closing.node.id)]
    return found


async def test_a_story_with_everything_in_it_comes_back_whole(play, tmp_path):
    await play_everything(play)
    first = await export_of(play)
    await first.save(tmp_path / "world")
    assert worlds.verify(tmp_path / "world").notes == []
    original = await all_that_play_reads(play, "Oda")

    async with open_evenings(tmp_path / "second", card={"name": "Tam"}) as fresh:
        imported = await bring_in(fresh, tmp_path / "world", "elsewhere")
        assert await export_again(fresh, imported) == first.files
        assert await all_that_play_reads(fresh, "Oda") == original

    library = [await play.rows(name) for name in ("cards", "lorebooks", "lore_entries")]
    twin = await bring_in(play, tmp_path / "world")
    assert twin.notes == ["Another chat is called “Oda”, so this one is “Oda (2)”."]
    renamed = first.files["manifest.yaml"].replace(b"name: Oda", b"name: Oda (2)")
    assert await export_again(play, twin) == first.files | {"manifest.yaml": renamed}
    for rows, name in zip(library, ("cards", "lorebooks", "lore_entries"), strict=True):
        after = await play.rows(name)
        assert [row for row in after if getattr(row, "server_id", "") != "elsewhere"] == rows

    text = {path: data.decode() for path, data in first.files.items()}
    assert PLAN in text["days/day_0001/morning_plan.md"]
    assert ACTION in text["days/day_0001/events/event_001/user_action.md"]
    assert re.findall("^## (.*)", text["days/day_0001/ending/diary.md"], re.M) == ["Ada", "Bob"]
    assert not any("swiped away" in one or "rolled back" in one for one in text.values())
    assert "had to bring" in text["days/day_0002/ending/superseded.yaml"]
    assert "status: pending" in text["days/day_0003/meta.yaml"]
    assert "Clamped 90 to 25" in text["logs/errors.md"]
    assert "did not accept the bot's key" in text["logs/errors.md"]
    facts = {one["kind"]: one for one in yaml.safe_load(text["memory/facts.yaml"])["facts"]}
    assert (facts["promise"]["holds"], facts["debt"]["holds"]) == (True, False)
    assert (facts["injury"]["day"], facts["injury"]["event"]) == (1, 2)
    threads = yaml.safe_load(text["memory/unresolved_threads.yaml"])["threads"]
    assert [(one["kind"], one["day"]) for one in threads] == [
        ("thread", 1),
        ("promise", 1),
        ("injury", 1),
    ]
    log = [json.loads(one) for one in text["logs/state_changes.jsonl"].splitlines()]
    causes = {(one["subject"], one["detail"], one["day"]): one for one in log}
    rope, gate = causes["Ada", "rope", 1], causes["gate", "", 1]
    assert (rope["event"], rope["turn"]) == (1, 1)
    assert rope["cause"]["ops"] == [op("gain_item", player="Ada", item="rope", count=1)]
    assert gate["cause"] == {"by": "host", "player_id": "ada", "name": "Ada", "corrected": "flags"}
    assert set(THE_LAYOUT.split()) <= set(text)


THE_LAYOUT = """
    manifest.yaml current.yaml config.yaml
    canon/premise.md canon/rules.md canon/style.md canon/user_role.md
    state/world.yaml state/calendar.yaml state/progress.yaml state/variables.yaml
    characters/index.yaml characters/oda/profile.md characters/oda/relationships.md
    characters/oda/memory.md characters/oda/timeline.md characters/oda/meta.yaml
    scenes/index.yaml scenes/the_landing/profile.md scenes/the_landing/memory.md
    scenes/the_landing/timeline.md scenes/the_landing/meta.yaml scenes/the_landing/triggers.yaml
    arcs/index.yaml arcs/the_crossing/profile.md arcs/the_crossing/timeline.md
    arcs/the_crossing/meta.yaml arcs/the_crossing/progress.yaml
    days/day_0001/meta.yaml days/day_0001/morning_plan.md days/day_0001/day_outline.yaml
    days/day_0001/timeline.md days/day_0001/summary.md
    days/day_0001/events/event_001/event.yaml days/day_0001/events/event_001/choices.yaml
    days/day_0001/events/event_001/result.yaml days/day_0001/events/event_001/state_patch.yaml
    days/day_0001/events/event_001/scene.md days/day_0001/events/event_001/dialogue.md
    days/day_0001/events/event_001/user_action.md days/day_0001/ending/diary.md
    days/day_0001/ending/state_patch.yaml days/day_0001/ending/next_day_seed.yaml
    memory/short_term.md memory/long_term.md memory/facts.yaml memory/unresolved_threads.yaml
    memory/important_events.yaml logs/state_changes.jsonl logs/generation_trace.md logs/errors.md
"""


@pytest.mark.parametrize("seed", range(3))
async def test_nasty_text_comes_back_exactly(play, tmp_path, seed):
    chance = random.Random(seed)

    def nasty() -> str:
        return "".join(chance.choices(NASTY, k=chance.randint(1, 8)))

    def words(world) -> list:
        return [(s.inputs, s.plan, s.reply, s.options, s.warnings) for s in world.steps]

    world = worlds.verify(FROZEN).world
    for step in world.steps:
        for one in (*step.inputs, *step.reply, *filter(None, [step.plan])):
            one.text = nasty()
        if step.turn and step.recorded:
            step.options, step.warnings = [nasty(), nasty()], [nasty()]
            step.state.append(Edit(at=["flags", nasty()], to=nasty()))
    for day in world.days[:2]:
        day.record.summary = f"{nasty()}."
        for diary in day.record.diaries:
            diary.text = nasty()
    world.members[0].persona = nasty()
    imported = await worlds.import_world(play.engine.db, play.config, world, "one")
    first = await worlds.export_named(play.engine.db, "Oda", server_id="one", home="")
    await first.save(tmp_path / "world.zip")

    verdict = worlds.verify(tmp_path / "world.zip")
    assert (verdict.problems, verdict.notes, imported.notes) == ([], [], [])
    assert words(verdict.world) == words(world)
    assert verdict.world.members == world.members
    for number, day in enumerate(world.days, start=1):
        own = {path: data for path, data in first.files.items() if f"day_{number:04}" in path}
        actions = b"".join(data for path, data in own.items() if path.endswith("user_action.md"))
        assert all(one.text.encode() in actions for step in day.steps for one in step.inputs)
        plans_file = own[f"days/day_{number:04}/morning_plan.md"]
        assert all(plan.text.encode() in plans_file for plan in day.plans)
    again = await bring_in(play, tmp_path / "world.zip", "two")
    assert await export_again(play, again) == first.files


async def test_play_goes_on_from_the_frozen_export_and_can_go_back_into_it(play):
    imported = await bring_in(play, FROZEN)
    assert "Its card is “Oda (2)” in the library" in imported.notes[1]
    assert not play.server.lead.requests and not play.server.side.requests and not play.calls

    await take_up(play, imported)
    assert await play.closed() == ["whole"] * 3
    assert await play.cards() == [3]
    await play.turn("Is that an eel by the mill?")
    prompt = play.server.lead.last_prompt
    for told in (
        "Day 1, promise: Oda promises",
        "Ada hauled sacks.",
        "A tinker",
        "The heron leaves",
    ):
        assert told in prompt
    assert "They bite." in prompt and "The mill is haunted." in prompt
    assert "Day 1, debt" not in prompt

    await play.do(rewinding.roll_back, 5)
    sheet = await play.do(state.show_state)
    assert (sheet.turn_number, sheet.state.place, sheet.state.flags) == (2, "The landing", {})
    assert sheet.state.players["ada"].inventory == {"coin": 12, "rope": 1}
    assert await play.closed() == []
    await play.do(rewinding.load, "Afloat")
    await play.do(swipes.swipe)
    assert (await play.do(state.show_state)).state.flags == {"gate": "no"}
    await play.until("2031-01-07 04:01")
    assert await play.closed() == ["whole"]


async def test_edits_to_the_readable_files_are_imported(play, folder):
    profile = "Tall and grey.\n\nShe has rowed this crossing since the flood, and trusts no one."
    (folder / "days/day_0002/summary.md").write_text("Ada slept in the mill.\n", "utf-8")
    edit(folder / "days/day_0001/ending/diary.md", "I bail.", "I bailed.\n\n### Later\nI sang.")
    edit(folder / "characters/oda/profile.md", "A ferrywoman", profile)
    edit(folder / "state/variables.yaml", "gate: 'no'", "gate: yes\ntoll: 12")
    edit(folder / "memory/long_term.md", "They crossed the Aske.", "They crossed it twice.")
    edit(folder / "memory/facts.yaml", "holds: true", "holds: false")
    edit(folder / "days/day_0004/story.yaml", "  recorded: false\n", "")
    (note,) = worlds.verify(folder).notes
    assert "gate: yes; toll: 12; Oda, profile: Tall and grey." in note.text

    await take_up(play, await bring_in(play, folder))
    assert "They crossed it twice." in play.side["memory"].last_prompt
    await play.do(swipes.swipe)
    await play.turn()
    prompt = play.server.lead.last_prompt
    assert "Ada slept in the mill." in prompt and "since the flood" in prompt
    assert "Day 1, promise" not in prompt
    assert (await play.days())[0].record.diaries[1].text.endswith("bailed.\n\n### Later\nI sang.")
    now = (await play.do(state.show_state)).state
    assert now.flags == {"gate": "yes", "toll": "12", "heron": "21:00"}
    assert now.roster["Oda"].profile == profile
    assert b'"by": "edited_files"' in (await export_of(play)).files["logs/state_changes.jsonl"]
    await play.do(rewinding.roll_back, 2)
    assert (await play.do(state.show_state)).state.flags == {"gate": "no", "heron": "21:00"}


async def test_an_edited_world_is_a_fixed_point_once_it_is_exported(play, folder, tmp_path):
    edit(folder / "state/variables.yaml", "gate: 'no'", "gate: ajar")
    edit(folder / "days/day_0004/story.yaml", "  recorded: false\n", "")
    await bring_in(play, folder, "one")
    first = await worlds.export_named(play.engine.db, "Oda", server_id="one", home="")
    await first.save(folder)
    assert b"ajar" in first.files["state/variables.yaml"]
    assert await export_again(play, await bring_in(play, folder, "two")) == first.files


async def test_a_deleted_message_is_in_no_file(play, tmp_path):
    await tell(play, "My real name is Hildegard.", "Oda nods.")
    await play.do(days.end)
    await play.do(days.plan, "Row")
    assert any(b"Hildegard" in data for data in (await export_of(play)).files.values())
    with failing(play.side["summary"], play.side["outline"]):
        await tell(play, "Hello.", "Oda waves.")
        await playing.rewrite(play.engine, ["Ada: My real name is Hildegard."], "")
        await play.idle()
    made = await export_of(play)
    assert not any(b"Hildegard" in data for data in made.files.values())
    await made.save(tmp_path / "world")
    assert await export_again(play, await bring_in(play, tmp_path / "world", "one")) == made.files


async def test_a_message_with_no_reply_is_kept_for_a_retry(play, tmp_path):
    with failing(play.server.lead):
        await play.turn("Anyone there?")
    await (await export_of(play)).save(tmp_path / "world")
    await take_up(play, await bring_in(play, tmp_path / "world"))
    await play.do(playing.retry)
    assert "Ada: Anyone there?" in play.server.lead.last_prompt
    assert (await play.do(state.show_state)).turn_number == 1


async def test_another_card_of_the_same_name_is_left_as_it_is(play):
    filename, data = card_file(FERRYWOMAN | {"description": "A different Oda."})
    await play.do(cards.load_card, data, filename)
    for _ in range(2):
        await bring_in(play, FROZEN)
    names = [card.name for card in await play.do(cards.list_cards)]
    assert [name for name in names if "Oda" in name] == ["Oda", "Oda (2)"]
    await play.turn()
    assert "A different Oda." in play.server.lead.last_prompt


async def test_an_import_that_fails_at_its_last_step_leaves_nothing(play):
    def fail(statement: str) -> None:
        if statement.startswith("UPDATE owed"):
            raise OSError("disk full")

    before = {name: await play.rows(name) for name in metadata.tables}
    with before_each_statement(fail), pytest.raises(OSError, match="disk full"):
        await bring_in(play, FROZEN)
    assert {name: await play.rows(name) for name in metadata.tables} == before


async def test_the_first_turn_after_a_long_import_reads_only_what_fits(play):
    world = worlds.verify(FROZEN).world
    today = world.days[-1].steps
    today[0].recorded = True
    today += [today[0].model_copy(update={"turn": 7 + number}) for number in range(1500)]
    imported = await worlds.import_world(play.engine.db, play.config, world, "server")
    await take_up(play, imported)
    async with play.engine.db.read() as tx:
        head = (await table_of(tx, host_at(HERE))).head
        _, history = await turns.read_prefix(tx, head)
    assert head.turn_number == history[-1].node.turn_number == 1506
    assert 50 < len(history) < play.config.context_tokens / 12
