import pytest

from engine.world.state import Character, PlayerState, WorldState


@pytest.fixture(scope="session")
def state():
    """Shared, since neither a patch nor a correction may change the state that it is given."""
    return WorldState(
        present=["Oda Marsh"],
        roster={"Oda Marsh": Character(affinity={"1": 90}), "林小雨": Character()},
        players={"1": PlayerState(name="Ada", inventory={"silver bell": 1, "coin": 3})},
        flags={"gate": "open"},
        threads=["Who rang the bell?"],
    )
