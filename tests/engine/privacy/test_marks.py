import pytest

from engine.config import Config
from engine.privacy.documents import cleaned
from engine.privacy.marks import Marks, telling_phrases
from engine.privacy.notice import host_of, recipients
from engine.world.state import WorldState


@pytest.mark.parametrize(
    ("name", "said", "reply", "left"),
    [
        ("Ada", "", "*Ada's* hat, Adam. ADA!", "*Someone's* hat, Adam. Someone!"),
        ("Will", "", "Will you row?", "Will you row?"),
        ("Will", "", "Will", "Someone"),
        ("Ada", "I live in Ely now", "So it is Ely, now.", "So it is …, now."),
        ("Ada", "my old cat has died", "Your “old cat has died”? Sad.", "Your “…”? Sad."),
        ("Ada", "I row the boat.", "The boat drifts.", "The boat drifts."),
        ("小明", "我住在北京朝阳区", "小明说他住在北京朝阳区。", "Someone说他…。"),
        ("🦊", "", "Hello, 🦊.", "Hello, Someone."),
        ("Ada", "", "<@123456789> waves", "<@Someone> waves"),
    ],
)
def test_names_and_quotations_are_taken_out_of_prose(name, said, reply, left):
    assert Marks.of("123456789", [name], telling_phrases(said)).clean(reply) == left


def test_a_state_keeps_its_shape_when_the_player_has_typed_its_field_names():
    bob = {"name": "Bob", "inventory": {"marzipan": 1}}
    state = WorldState(players={"1": {"name": "Ada"}, "2": bob}).model_dump()
    marks = Marks.of("1", ["Ada"], telling_phrases("inventory players marzipan"))

    left = WorldState.model_validate(cleaned(state, marks))

    assert {key: one.inventory for key, one in left.players.items()} == {"2": {"…": 1}}


@pytest.mark.parametrize(
    ("url", "host"),
    [
        ("https://me:key@models.example:8443/account/v1?key=1", "models.example"),
        ("http://localhost:11434/v1", "this machine"),
        ("http://[::1]:8080/v1", "this machine"),
    ],
)
def test_players_are_told_only_a_providers_host(url, host):
    assert host_of(url) == host


def test_players_are_told_of_a_fallback_at_another_provider():
    urls = {"base_url": "https://one.example/v1", "fallback_base_url": "https://two.example/v1"}
    told = recipients(Config(_env_file=None, fallback_model="spare", **urls))
    assert "one.example" in told and "two.example" in told
