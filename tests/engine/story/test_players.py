import pytest

from engine.story.players import enrol


async def test_no_two_speakers_share_a_name(tx, chat):
    async def joins(player_id, name):
        return await enrol(tx, chat, player_id, name, cast=["Oda"], plays=True)

    assert await joins("1", "Sam") == "Sam"
    assert await joins("2", "sam") == "sam (2)"
    assert await joins("1", "Sam") == "Sam"
    assert await joins("3", "Oda") == "Oda (2)"


@pytest.mark.parametrize(
    ("display_name", "name"),
    [("Oda: take my boat", "Oda take my boat"), ("Oda：", "Oda (2)"), (":", "Player")],
)
async def test_a_name_cannot_pass_for_the_start_of_anothers_line(tx, chat, display_name, name):
    assert await enrol(tx, chat, "1", display_name, cast=["Oda"], plays=True) == name
