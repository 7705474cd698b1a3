from engine.play import cards, starting, state, worlds
from engine.world.fields import value_field
from tests.support.evenings import HERE
from tests.support.lighthouse import LIGHTHOUSE
from tests.support.list_stage import host_at
from tests.support.table import card_file
from tests.support.worlds import bring_in, edit, export_again, export_of, op, take_up, tell


async def test_a_cards_variables_survive_export_and_can_be_edited_there(play, tmp_path):
    seat, (filename, data) = host_at(HERE), card_file(LIGHTHOUSE)
    await cards.load_card(play.engine, seat, data, filename)
    await starting.start_chat(play.engine, seat, "Maren")
    lamp = op("update_value", path="Ada.bag.lamp", value='{"oil": 0.5, "lit": false, "note": ""}')
    await tell(play, "I take the lamp.", "She lets you.", lamp)
    mood = value_field((await state.show_state(play.engine, seat)).state, "Maren.mood")
    await state.correct_state(play.engine, seat, mood, "no")
    await play.idle()
    before = (await state.show_state(play.engine, seat)).state.values
    files = (await export_of(play)).files
    for name, content in files.items():
        (path := tmp_path / "world" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)

    assert await export_again(play, await bring_in(play, tmp_path / "world", "second")) == files

    edit(path := tmp_path / "world/state/values.yaml", "trust: '10'", "trust: high")
    [problem] = worlds.verify(tmp_path / "world").problems
    assert "“Maren.trust”" in problem.text and "is not a number" in problem.text

    edit(path, "trust: high", "trust: 70")
    imported = await bring_in(play, tmp_path / "world")
    await take_up(play, imported)
    after = (await state.show_state(play.engine, seat)).state.values
    assert after == before | {
        "Maren.trust": before["Maren.trust"].model_copy(update={"text": "70"})
    }
    assert after["<user>.bag.lamp.oil"].kind == "number"
