import pytest

from engine.config import Config
from engine.tavern.fitting import PresetTooBig
from tests.support.presets import TALK, played, preset, prompt, script, sent

CHAT = ["a Mind the hives.", "u I will.", "a Good.", "u Honey?"]
BARE = "-charDescription chatHistory"
EXAMPLES = {"mes_example": "<START>\n{{user}}: Stung?\n{{char}}: Daily.\nIt passes."}


def test_only_the_order_says_what_is_sent_and_where():
    prompts = [prompt("a", "A", enabled=False), prompt("b", "B", enabled=True), prompt("c", "C")]
    assert sent(preset("chatHistory a -b gone charDescription", *prompts)) == [
        *CHAT,
        "s A",
        "s Ines keeps bees.",
    ]


def test_a_marker_that_is_not_listed_is_appended_and_one_that_is_off_is_not():
    card = {"scenario": "Dusk.", "personality": "Calm."}
    assert sent(preset("-scenario main", prompt("main", "M")), card) == [
        "s M",
        "s Ines keeps bees.",
        "s Calm.",
    ]


def test_without_the_order_that_counts_the_built_in_one_is_used_with_our_wording():
    file = preset("a", prompt("a", "A"))
    file["prompt_order"][0]["character_id"] = 100000
    main, *rest = sent(file)
    assert "Ines" in main and "Wim" in main
    assert rest == ["s Ines keeps bees.", *CHAT]


def test_roles_are_kept_and_a_custom_prompt_that_claims_to_be_built_in_is_dropped():
    prompts = [
        prompt("charDescription", role="user"),
        prompt("odd", "Odd", system_prompt=True),
        prompt("last", "So:", role="assistant"),
    ]
    assert sent(preset("charDescription odd last", *prompts)) == ["u Ines keeps bees.", "a So:"]


def test_of_two_prompts_with_one_identifier_the_first_is_sent_once():
    assert sent(preset("-charDescription a a", prompt("a", "1"), prompt("a", "2"))) == ["s 1"]


def test_depth_counts_back_from_the_newest_message():
    prompts = [prompt(f"d{depth}", f" D{depth} ", depth=depth) for depth in (0, 1, 7, 9)]
    assert sent(preset(f"d7 d9 {BARE} d1 d0", *prompts)) == [
        "s D9",
        "s D7",
        *CHAT[:3],
        "s D1",
        CHAT[3],
        "s D0",
    ]


def test_at_one_depth_order_comes_first_then_role_and_the_rest_merges():
    prompts = [
        prompt("s", "S", depth=0),
        prompt("a", "A", depth=0, role="assistant"),
        prompt("early", "E", depth=0, injection_order=1),
    ]
    got = sent(
        preset(f"{BARE} s a early", *prompts),
        {"extensions": {"depth_prompt": {"prompt": "Card", "depth": 0}}},
        [{"content": "Lore", "position": 4, "depth": 0}],
        author_note={"content": "Note", "depth": 0},
        persona_description="Me",
        persona_position={"position": 4, "depth": 0},
    )
    assert got[4:] == ["s E", "a A", "s S\nNote\nCard\nMe\nLore"]


@pytest.mark.parametrize("kind", ["normal", "swipe", "continue", "impersonate"])
def test_a_prompt_with_triggers_is_sent_only_for_those(kind):
    prompts = [prompt("a", "A", injection_trigger=["swipe", "impersonate"])]
    got = sent(preset(f"a {BARE}", *prompts), generation_type=kind)
    assert ("s A" in got) == (kind in ("swipe", "impersonate"))


def test_squashing_stops_at_openers_names_and_other_roles():
    prompts = [prompt("main", "M"), prompt("z", "Z"), prompt("deep", "D", depth=9)]
    order = "main charDescription dialogueExamples z chatHistory deep"
    file = preset(order, *prompts, squash_system_messages=True, new_chat_prompt="[New]")
    assert sent(file, EXAMPLES) == [
        "s M\nInes keeps bees.",
        "s [Example Chat]",
        "s/example_user Stung?",
        "s/example_assistant Daily.\nIt passes.",
        "s Z",
        "s [New]",
        "s D",
        *CHAT,
    ]


def test_formats_wrap_only_what_is_there():
    formats = {"personality_format": "<{{personality}}>", "scenario_format": "({{scenario}})"}
    file = preset("-charDescription", wi_format="{{char}} knows: {0}", **formats)
    got = sent(file, {"personality": "calm"}, [{"content": "Bees dance."}])
    assert got == ["s Ines knows: Bees dance.", "s <calm>"]


@pytest.mark.parametrize(
    ("order", "forbids", "expected"),
    [("main", False, ["s (M) Card ()"]), ("main", True, ["s M"]), ("-main", False, [])],
)
def test_a_card_overrides_the_main_prompt_where_it_may(order, forbids, expected):
    file = preset(f"{order} -charDescription", prompt("main", "M", forbid_overrides=forbids))
    assert sent(file, {"system_prompt": "({{original}}) Card ({{original}})"}) == expected


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        ({"position": 0}, ["s M", "s Me\nN"]),
        ({"position": 2, "role": 1}, ["u Me\nN", "s M"]),
        ({"position": 0, "interval": 2}, ["s M", "s Me\nN"]),
        ({"position": 0, "interval": 3}, ["s M"]),
        ({"position": 0, "interval": 0}, ["s M"]),
    ],
)
def test_the_note_and_a_persona_on_top_of_it_go_beside_the_main_prompt_when_due(note, expected):
    got = sent(
        preset("main -charDescription", prompt("main", "M")),
        author_note={"content": "N"} | note,
        persona_description="Me",
        persona_position={"position": 2},
    )
    assert got == expected


@pytest.mark.parametrize(
    ("behaviour", "expected"),
    [(-1, "u Honey?"), (0, "u Honey?"), ("1", "u/Zo___ Honey?"), (2, "u Zoë🐝: Honey?")],
)
def test_names(behaviour, expected):
    assert sent(preset(BARE, names_behavior=behaviour), user_name="Zoë🐝")[-1] == expected


def test_continue_moves_the_reply_to_the_end_with_a_nudge_or_as_a_prefill():
    file = preset(f"{BARE} z", prompt("z", "Z"), continue_nudge_prompt="More: {{lastChatMessage}}")
    result = played(file, generation_type="continue", reply="Very good.")
    assert result.after["stored_reply"] == "Good. Very good."
    assert sent(file, generation_type="continue") == [*CHAT[:2], "s Z", "a Good.", "s More: Good."]
    prefill = file | {"continue_prefill": True}
    assert sent(prefill, generation_type="continue") == [*CHAT[:2], "s Z", "a Good."]


def test_a_swipe_forgets_the_reply_and_impersonation_is_asked_for_last():
    file = preset(f"{BARE} z", prompt("z", "{{lastMessage}}"), impersonation_prompt="Be {{user}}")
    assert sent(file, generation_type="swipe") == [*CHAT[:2], "s I will."]
    assert sent(file, generation_type="impersonate") == [*CHAT[:3], "s Good.", "s Be Wim"]


def test_with_no_input_the_preset_may_supply_one():
    assert sent(preset(BARE, send_if_empty="Go on."), input="")[-2:] == ["a Good.", "u Go on."]


def test_variables_are_set_by_the_card_then_the_lore_then_the_prompts_in_order():
    prompts = [prompt("a", "{{getvar::x}}{{addvar::x::p}}"), prompt("b", "{{getvar::x}}")]
    result = played(
        preset("a b", *prompts),
        {"description": "{{setvar::x::c}}"},
        [{"content": "{{addvar::x::l}}"}],
    )
    assert [m["content"] for m in result.body["messages"]] == ["cl", "clp"]
    assert result.after["variables"] == {"x": "clp"}


def test_each_kind_of_script_changes_only_its_own_form():
    scripts = [
        script("/a/g", "A"),
        script("/b/g", "B", promptOnly=True),
        script("/c/g", "C", markdownOnly=True),
        script("/d/g", "D", [6]),
    ]
    file = preset(BARE, extensions={"regex_scripts": scripts})
    result = played(file, history=[], input="abc", reply=" abc \n", reply_reasoning="ad")
    assert result.body["messages"] == [{"role": "user", "content": "ABc"}]
    assert (result.after["stored_reply"], result.after["displayed_reply"]) == ("Abc", "AbC")
    assert result.after["stored_reasoning"] == "aD"


def test_samplers_pass_through_but_for_those_that_sillytavern_keeps_back():
    file = preset("", temperature="0.5", top_k=9, seed=0, n=99, stream_openai="false")
    body = played(file).body
    del body["messages"]
    usual = {"top_p": 1, "presence_penalty": 0, "frequency_penalty": 0, "max_tokens": 300}
    assert body == usual | {"temperature": 0.5, "seed": 0, "n": 4, "stream": False}
    assert "n" not in played(file, generation_type="continue").body


LONG = [{"role": m["role"], "content": f"{n} " + "bee " * 50} for n, m in enumerate(TALK * 10)]


def test_the_oldest_messages_go_when_the_presets_context_is_full_and_the_examples_before_them():
    order = "charDescription dialogueExamples chatHistory z"
    file = preset(order, prompt("z", "Z"), openai_max_context=700, openai_max_tokens=400)
    got = sent(file, {"mes_example": "{{char}}: " + "hum " * 80}, history=LONG)
    assert [line[:4] for line in got] == ["s In", "a 26", "a 27", "u 28", "a 29", "u Ho", "s Z"]


def test_the_operators_context_bounds_a_presets_only_once_it_is_stated():
    file = preset(BARE, openai_max_context=2_000_000, openai_max_tokens=65_000)
    assert played(file, history=LONG).body["max_tokens"] == 65_000
    body = played(file, history=LONG, config=Config(_env_file=None, context_tokens=900)).body
    assert body["max_tokens"] == 300
    assert 5 < len(body["messages"]) < 15


def test_prompts_that_leave_no_room_for_the_input_are_refused_with_the_numbers():
    file = preset(f"a {BARE}", prompt("a", "bee " * 900), openai_max_context=1000)
    with pytest.raises(PresetTooBig, match="context holds 1,000"):
        played(file)
