import pytest

from engine.config import Config
from engine.privacy.documents import cleaned
from engine.privacy.marks import Marks
from engine.privacy.notice import host_of, recipients
from engine.privacy.phrases import telling_phrases
from engine.world.state import WorldState


@pytest.mark.parametrize(
    ("name", "said", "reply", "left"),
    [
        ("Ada", "", "*Ada's* hat, Adam. ADA!", "*Someone's* hat, Adam. Someone!"),
        ("Ada", "I live in Ely now", "So it is Ely, now.", "So it is …, now."),
        ("Ada", "my old cat has died", "Your “old cat has died”? Sad.", "Your “…”? Sad."),
        ("Ada", "I row the boat.", "The boat drifts.", "The boat drifts."),
        ("Ada", "I glance around the harbour", "A glance at the harbour.", None),
        ("Ada", "She has lupus, and HIV.", "Lupus? HIV?", "…? …?"),
        ("Ada", "I miscarried, Glimmerwing", "Miscarried, you say?", "…, you say?"),
        ("Ada", "my password is glimmerwing", "Glimmerwing?", "…?"),
        ("Ada", "I grinned, waving happily", "Waving, she grinned happily.", None),
        ("Ada", "my diagnosis: hiv, lupus, bipolar", "Bipolar, and lupus?", "…, and …?"),
        ("Ada", "Call 555-0142.", "Is it 555 0142, or 5550142?", "Is it …, or …?"),
        ("Ada", "It is jo@my.org", "To jo@my.org, then.", "To …, then."),
        ("Ada", "Voy hacia la puerta con Lucía", "La puerta de Lucía.", "La puerta de …."),
        ("小明", "我住在杭州，有抑郁症", "小明，小明在杭州？抑郁症。", "某人，某人在…？…。"),
        ("小明", "我拿出钥匙，打开大门", "钥匙打开了大门。", None),
        ("🦊", "", "Hello, 🦊.", "Hello, Someone."),
        ("Ada", "", "<@123456789> waves", "<@Someone> waves"),
    ],
)
def test_names_and_quotations_are_taken_out_of_prose(name, said, reply, left):
    marks = Marks.of("123456789", [name], [name], telling_phrases(said))
    assert marks.clean(reply) == (left or reply)


def test_a_state_keeps_its_shape_and_every_entry_when_the_player_has_typed_its_words():
    bob = {"name": "Bob", "inventory": {"zq1x": 1, "zq2x": 2, "…": 3}}
    everyone = {"1": {"name": "Ada"}, "2": bob}
    state = WorldState(players=everyone, pace={"density": "sparse"}).model_dump()
    marks = Marks.of("1", ["Ada"], ["Ada"], telling_phrases("My roster is sparse: zq1x, zq2x"))

    left = cleaned(state, marks)

    things = {"… (2)": 1, "… (3)": 2, "…": 3}
    assert left == state | {"players": {"2": state["players"]["2"] | {"inventory": things}}}


@pytest.mark.parametrize(
    ("url", "host"),
    [
        ("https://me:key@models.example:8443/account/v1?key=1", "models.example"),
        ("http://localhost:11434/v1", None),
        ("http://[::1]:8080/v1", None),
    ],
)
def test_players_are_told_only_a_providers_host(url, host):
    assert host_of(url) == host


def test_players_are_told_of_a_fallback_at_another_provider():
    urls = {"base_url": "https://one.example/v1", "fallback_base_url": "https://two.example/v1"}
    told = recipients(Config(_env_file=None, fallback_model="spare", **urls))
    assert "one.example" in told and "two.example" in told
