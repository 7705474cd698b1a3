import json

import pytest

from engine.lore.book import Lorebook, LoreEntry
from engine.lore.placing import place
from engine.lore.reader import parse_lorebook
from engine.lore.settings import chosen_in_tavern
from engine.lore.shelf import ScanSettings, Shelf, Situation, scan_settings
from engine.prompt.macros import Said
from engine.story.settings import Settings

TAVERN = ScanSettings.from_tavern({})
OURS = ScanSettings()
both = pytest.mark.parametrize("base", [TAVERN, OURS], ids=["exact", "ours"])


def entry(content, *keys, **fields):
    return {"content": content, "key": list(keys), "constant": not keys} | fields


def in_card(content, *keys, **fields):
    return {"content": content, "keys": list(keys), "constant": not keys} | fields


def book(entries):
    return parse_lorebook({"entries": list(entries)}, fallback_name="Fen", unreadable=set())


def names(text):
    return text.replace("{{user}}", "Ada").replace("{{char}}", "Oda")


def scan(entries, *texts, card=(), base=TAVERN, **given):
    """The last text is Ada's, and the speakers alternate."""
    speakers = [("user", "Ada"), ("assistant", "Oda")]
    said = [Said(*speakers[(len(texts) - 1 - n) % 2], text) for n, text in enumerate(texts)]
    chosen = {name: given.pop(name) for name in ScanSettings.model_fields if name in given}
    shelf = Shelf.of_books(
        book(card), [entries if isinstance(entries, Lorebook) else book(entries)]
    )
    situation = Situation(messages=said, expand=names, **given)
    return shelf.activate(situation, base.model_copy(update=chosen))


def fired(*arguments, **given):
    return [one.content for one in scan(*arguments, **given).fired]


@pytest.mark.parametrize(
    ("key", "text", "exact", "ours"),
    [
        ("eel", "An EEL-trap", True, True),
        ("eel", "a wheel", False, False),
        ("eel", "_eel_", False, True),
        ("reed bed", "the reed beds", True, False),
        ("кот", "который", True, False),
        ("渡口", "在渡口等", True, True),
        ("渡口", "2渡口", False, True),
        ("C++", "C++20", False, True),
        ("Oda's", "Oda’s", False, True),
        ("AI", "ＡＩ", False, True),
        ("/eels?/i", "EELS", True, True),
        ("/eel(/", "see /eel(/", True, False),
        ("/a/b/", "a/b", False, True),
        ("/^eel/", "eel pie", False, True),
        ("/eel.*Hush/s", "eel", True, False),
        (r"/\x01{{user}}:[^\x01]*eel/", "an eel", True, True),
        (r"/\x01{{char}}:[^\x01]*eel/", "an eel", False, False),
        ("{{char}}'s oar", "Oda's oar", True, True),
        ("{{user}}", "Hello.", True, False),
    ],
)
def test_how_a_key_matches_with_a_preset_and_without(key, text, exact, ours):
    lore = [entry("A", key)]

    assert bool(fired(lore, "Hush.", text)) is exact
    assert bool(fired(lore, "Hush.", text, base=OURS)) is ours


@both
def test_an_entry_overrides_the_settings_for_case_and_whole_words(base):
    lore = [
        entry("case", "eel"),
        entry("any case", "eel", caseSensitive=False),
        entry("part", "Ee"),
        entry("whole", "Ee", matchWholeWords=True),
    ]

    found = fired(lore, "Eel", base=base, case_sensitive=True, whole_words=False)

    assert found == ["any case", "part"]


@both
@pytest.mark.parametrize("key", ["eel", "/eel/"])
def test_scan_depth_is_the_entrys_or_else_the_chats(base, key):
    lore = [entry("chat's", key), *(entry(str(n), key, scanDepth=n) for n in (0, 2, 3))]

    assert fired(lore, "eel", "b", "c", base=base, depth=2) == ["3"]
    assert fired(lore, "eel", "b", "c", base=base, depth=3) == ["chat's", "3"]
    assert fired(lore, "eel", base=base, depth=0) == ["2", "3"]


@pytest.mark.parametrize("key", ["eel", "/eel/"])
@pytest.mark.parametrize(
    ("switch", "field"),
    [
        ("matchPersonaDescription", "persona"),
        ("matchCharacterDescription", "description"),
        ("matchCharacterPersonality", "personality"),
        ("matchCharacterDepthPrompt", "depth_prompt"),
        ("matchScenario", "scenario"),
        ("matchCreatorNotes", "creator_notes"),
    ],
)
def test_only_an_entry_that_asks_is_matched_against_a_field(key, switch, field):
    lore = [entry("asks", key, **{switch: True}), entry("does not", key)]

    assert fired(lore, "Hello.", fields={field: "An eel."}) == ["asks"]


def test_each_position_has_its_own_order():
    lore = [
        entry(f"{position}{order}", position=position, order=order, depth=1, outletName="sky")
        for position in range(8)
        for order in (2, 1)
    ]
    lore += [entry("said", position=4, role=1), entry("nameless", position=7)]

    placed = place(scan(lore, "Hello.").fired)

    assert (placed.before, placed.after) == ("01\n02", "11\n12")
    assert (placed.above_note, placed.below_note) == ("21\n22", "31\n32")
    assert placed.in_chat == {(1, "system"): "41\n42", (4, "user"): "said"}
    assert (placed.before_examples, placed.after_examples) == (["52", "51"], ["61", "62"])
    assert placed.outlets == {"sky": "72\n71"}


def test_ties_are_sent_in_reverse_order_of_firing_and_emptied_entries_are_not():
    found = scan([entry("late", "eel"), entry("eel"), entry("b"), entry("gone")], "Hello.").fired

    assert place(found, [one.content.replace("gone", "") for one in found]).before == "late\nb\neel"


@pytest.mark.parametrize(
    ("strategy", "taken"), [("evenly", "high"), ("card_first", "card"), ("card_last", "high")]
)
def test_the_strategy_says_whose_entries_get_room_first(strategy, taken):
    lore, card = [entry("high", order=9)], [in_card("card", insertion_order=1)]

    assert fired(lore, "Hi.", card=card, strategy=strategy, budget_tokens=3) == [taken]


@both
def test_lore_calls_for_more_lore_unless_told_not_to(base):
    lore = [
        entry("An eel in a trap.", "weir"),
        entry("It fears the heron.", "eel", preventRecursion=True),
        entry("prevented", "heron"),
        entry("excluded", "trap", excludeRecursion=True),
        entry("delayed", "weir", delayUntilRecursion=True),
        entry("by both", "weir", keysecondary=["/tra./"]),
    ]
    first = "An eel in a trap."

    assert fired(lore, "weir", base=base) == [first, "It fears the heron.", "delayed", "by both"]
    assert fired(lore, "weir", base=base, recursive=False) == [first]


def test_max_steps_counts_the_first_pass():
    chain = [entry(f"link{n + 1}", f"link{n}") for n in range(5)]

    assert [len(fired(chain, "link0", max_steps=steps)) for steps in (1, 3, 0)] == [1, 3, 5]


def test_a_level_of_delay_opens_once_the_one_before_finds_no_more():
    lore = [
        entry("second", "weir", delayUntilRecursion=5),
        entry("unless", "weir", delayUntilRecursion=5, keysecondary=["pike"], selectiveLogic=2),
        entry("eel", "weir", delayUntilRecursion="true"),
        entry("pike", "eel"),
        entry("at once", "weir"),
    ]

    assert fired(lore, "weir") == ["at once", "eel", "pike", "second"]


def test_older_messages_are_searched_until_enough_entries_fire():
    lore = [entry(name.upper() + "!", name + "s") for name in ("vole", "toad", "newt")]
    chat = ("voles", "toads", "x", "newts", "y", "z")

    assert fired(lore, *chat) == []
    assert fired(lore, *chat, min_activations=2) == ["NEWT!", "TOAD!"]
    assert fired(lore, *chat, min_activations=2, max_depth=4) == ["NEWT!"]
    assert len(fired(lore, *chat, min_activations=9)) == 3


def test_a_group_is_won_by_score_and_then_by_priority():
    lore = [
        entry("plain", "eel", "weir", group="g", order=900),
        entry("low", "eel", "weir", group="g", groupOverride=True, order=1),
        entry("high", "eel", group="g", groupOverride=True, order=2),
    ]

    assert fired(lore, "eel weir") == ["high"]
    assert fired(lore, "eel weir", group_scoring=True) == ["low"]


@pytest.mark.parametrize(("logic", "winner"), [(0, "also"), (1, "plain")])
def test_secondary_keys_score_only_where_they_are_wanted(logic, winner):
    lore = [
        entry("plain", "eel", group="g", groupOverride=True, useGroupScoring=True),
        entry("also", "eel", group="g", keysecondary=["weir", "ice"], selectiveLogic=logic),
    ]

    assert fired(lore, "eel weir") == [winner]


def test_a_winner_fills_all_its_groups_for_later_passes_too():
    lore = [
        entry("eel", group="a, b", groupOverride=True),
        entry("rival", group="b"),
        entry("late", "eel", group="a", groupOverride=True, order=999),
        entry("apart", group="c"),
    ]

    assert fired(lore, "Hi.") == ["eel", "apart"]


def test_weights_and_probability_are_drawn_from_the_seed():
    lore = [entry(f"w{n}", group="g", groupWeight=n) for n in (0, 20, 80)]
    lore += [entry(f"p{n}", probability=str(n)) for n in (0, 25)]
    lore += [entry("unused", probability=0, useProbability=False)]

    turns = [fired(lore, "Hi.", seed=seed) for seed in range(100)]
    times = {one["content"]: sum(one["content"] in turn for turn in turns) for one in lore}

    assert turns[:10] == [fired(lore, "Hi.", seed=seed) for seed in range(10)]
    assert (times["w0"], times["w20"] + times["w80"], times["p0"]) == (0, 100, 0)
    assert 10 < times["w20"] < 32 and 14 < times["p25"] < 38 and times["unused"] == 100


def timeline(lore, texts):
    timers, seen = None, []
    for count, text in enumerate(texts, 1):
        result = scan(lore, text, timers=timers, message_count=count)
        timers = json.loads(json.dumps(result.timers))
        seen.append("".join(one.content for one in result.fired) or "-")
    return "".join(seen)


def test_delay_then_sticky_then_cooldown():
    lore = [entry("A", "eel", sticky=3, cooldown=2, delay=2)]

    assert timeline(lore, ["eel"] * 9) == "-AAAA--AA"
    assert timeline(lore, ["x", "eel", *"xxxxxxx"]) == "-AAAA----"


def test_a_sticky_entry_keeps_its_group():
    lore = [entry("A", "eel", sticky=2, group="g"), entry("B", "x", group="g", groupOverride=True)]

    assert timeline(lore, ["eel", *"xxx"]) == "AAAB"


def test_a_timer_ends_with_an_edit_of_its_own_entry_or_when_the_chat_goes_back():
    sticky = entry("A", "eel", sticky=5)
    timers = scan([sticky], "eel", message_count=4).timers

    assert fired([entry("new", "pike"), sticky], "x", timers=timers, message_count=6) == ["A"]
    assert fired([sticky | {"content": "B"}], "x", timers=timers, message_count=6) == []
    assert fired([sticky], "x", timers=timers, message_count=4) == []


def test_triggers_and_the_character_filter():
    lore = [
        entry("swipes", triggers=["swipe"]),
        entry("hers", characterFilter={"names": ["default_Oda"]}),
        entry("not hers", characterFilter={"names": ["oda"], "isExclude": True}),
    ]

    assert fired(lore, "Hi.") == ["hers"]
    assert fired(lore, "Hi.", trigger="swipe", character="Wren") == ["swipes", "not hers"]


def test_a_spent_budget_ends_an_exact_scan_and_ours_passes_over_what_does_not_fit():
    lore = [
        entry("eel", order=4),
        entry("long " * 50, order=3),
        entry("short", order=2),
        entry("free " * 50 + "!", order=1, ignoreBudget=True),
    ]
    free = lore[-1]["content"]

    assert fired(lore, "Hi.", budget_tokens=20) == ["eel", free]
    assert fired(lore, "Hi.", budget_tokens=20, base=OURS) == ["eel", "short", free]
    assert free not in fired(lore, "Hi.", budget_tokens=20, overdraft_tokens=5, base=OURS)


@pytest.mark.parametrize(
    ("content", "sent"),
    [
        (" A\r\n\n", [" A\r\n\n"]),
        ("@@depth 0\n\nA ", ["\nA "]),
        ("A\n@@dont_activate", ["A\n@@dont_activate"]),
        ("@@dont_activate\n@@@activate\nA", []),
        ("@@unknown\n@@@dont_activate\nA", []),
    ],
)
def test_content_is_sent_as_written_but_for_the_decorators_at_its_top(content, sent):
    assert fired([entry(content, "eel")], "eel") == sent


def test_a_cards_entry_is_read_from_its_extensions():
    card = [
        in_card("beside", "EEL", case_sensitive=True, probability=0, position="before_char"),
        in_card("within", "EEL", extensions={"case_sensitive": True}),
        in_card("regex", "eel|pike", use_regex=True),
        in_card("unplaced", "eel", id=9),
        in_card("filed first", "eel", id=5),
        in_card("moved", "eel", position="before_char", extensions={"position": 4, "role": 2}),
    ]

    placed = place(scan([], "eel", card=card).fired)

    assert (placed.before, placed.after) == ("beside", "unplaced\nfiled first")
    assert placed.in_chat == {(4, "assistant"): "moved"}
    assert "regex" in fired([], "eel", card=card, base=OURS)


def test_an_entry_stored_with_only_its_raw_fields_obeys_them_and_keeps_its_edits():
    raw = in_card("@@activate\n Old. ", "a|b", use_regex=True, extensions={"position": 4})
    stored = {"content": "Old.", "keys": ["/a|b/i"], "constant": True, "raw": raw}
    edited = stored | {"content": "New.", "keys": ["eel"], "constant": False}
    lore = Lorebook(name="Fen", entries=(LoreEntry(**stored), LoreEntry(**edited)))

    assert place(scan(lore, "x").fired).in_chat == {(4, "system"): " Old. "}
    assert fired(lore, "eel") == [" Old. ", "New."]


def test_a_runaway_key_is_given_up_once_for_the_whole_scan():
    lore = [entry("never", "/(a+)+$/"), entry("eel", "/weir/"), entry("pike", "eel")]

    result = scan(lore, "a" * 60 + " weir")

    assert [one.content for one in result.fired] == ["eel", "pike"]
    assert result.reasons[0] == ("/(a+)+$/", "skipped, as it ran too long")


def test_settings_are_read_from_sillytaverns_however_typed():
    theirs = {"world_info_depth": "7", "world_info_recursive": "false", "world_info_budget": 900}
    settings = Settings(lore_scan=chosen_in_tavern(theirs | {"world_info_character_strategy": 2}))

    exact, ours = scan_settings(settings, exact=True), scan_settings(settings)

    assert (ours.depth, ours.recursive, ours.budget_percent) == (7, False, 100)
    assert (exact.strategy, exact.include_names, ours.include_names) == ("card_last", True, False)
    assert TAVERN.budget_tokens(8_000) == 2_000
    assert ScanSettings.from_tavern({"world_info_budget_cap": 50}).budget_tokens(8_000) == 50


def test_a_book_that_forbids_recursion_is_obeyed_only_without_a_preset():
    lore = book([entry("eel", "weir"), entry("pike", "eel")])
    lore = lore.model_copy(update={"raw": {"recursive_scanning": False}})

    assert (fired(lore, "weir", base=OURS), fired(lore, "weir")) == (["eel"], ["eel", "pike"])


def test_a_key_is_found_whole_anywhere_in_a_long_text():
    lore = [entry("A", "heron")]

    for before in range(1_994, 2_008):
        assert fired(lore, "." * before + "heron" + "." * 50, include_names=False) == ["A"]
        assert fired(lore, "x" * before + "heron" + "." * 50, include_names=False) == []


def test_a_scan_that_runs_too_long_is_cut_short_and_says_so(monkeypatch):
    monkeypatch.setattr("engine.lore.scan.READING_SECONDS", 0.02)
    lore = [entry("a" * 100_000), entry("B", *("a" * n for n in range(1, 200)))]

    assert ("The search for lore", "cut short, as it ran too long") in scan(lore, "Hi.").reasons
