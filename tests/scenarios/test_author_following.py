"""An edited chapter follows the play, keeps what the host wrote, and says what it leaves out."""

import io
import json
import random
import zipfile

import pytest

from engine.archive import layout
from tests.support.authoring import CHAPTER, editing, open_study, reading, rows, writing
from tests.support.discord_sim import purge
from tests.support.play import open_dm
from tests.support.table import answer, open_table, said

REWRITE = "# The Toll\n\nAt dusk Ada paid her fare.\n\nMidstream she stabbed a troll, who died."
FIVE = (
    "Night lay on the Aske.\n\nAda paid, and Oda pocketed the coin.\n\n"
    "Ada took the oars and a heron lifted.\n\nFar off, the abbey bell tolled.\n\nOda wept."
)


@pytest.fixture
async def study(table):
    return await open_study(table)


async def chapter(study) -> str:
    return (await study.text()).partition("\n\n")[2]


async def retell(study, command: str, reply: str) -> None:
    study.lead.will_say(reply)
    await study.table.ada.slash(study.table.channel, command)


async def exported(table, kind: str) -> str:
    return said(await table.host.slash(table.channel, "chat export", format=kind))


@pytest.mark.parametrize(
    ("typed", "old", "new", "retyped", "shown"),
    [
        ("i tell of my hiv test.", "i tell", "I tell", "i tell of my test.", "I tell of my test."),
        ("i tell of my hiv test.", "hiv", "HIV", "i tell of my test.", "i tell of my test."),
        (
            "i kill teh guard.",
            "i kill teh",
            "I kill the",
            "I spare the guard.",
            "I spare the guard.",
        ),
        (
            "我告诉她我叫王小明，然后上船。",
            "上船",
            "登船",
            "我告诉她，然后上船。",
            "我告诉她，然后登船。",
        ),
        ("I row. my home is elm street.", "row. my", "row, and my", "I row.", "I row."),
    ],
)
async def test_a_players_edit_wins_in_her_quote(table, study, typed, old, new, retyped, shown):
    message = await study.plays(typed, "She nods.")
    await study.calls(editing(old, new))
    await table.ada.edit(message, retyped)
    assert (await chapter(study)).endswith(f"> **Ada**\n>\n> {shown}\n\nShe nods.")


async def test_one_word_that_is_edited_out_leaves_a_retelling_too(table, study):
    message = await study.plays("i tell her about my hiv test.", "She nods.")
    await study.calls(writing(CHAPTER, "They crossed. Ada spoke of an HIV test. Dawn came."))
    await table.ada.edit(message, "i tell her about my test.")
    assert await chapter(study) == "They crossed. Dawn came."


async def test_a_revision_shows_in_an_edited_sentence(table, study):
    await study.plays("I row.", "A heron lifts from the reeds, and Oda pulls her blue cloak tight.")
    await study.calls(editing("heron", "crane"))
    table.scribe.will_say(json.dumps({"edits": [{"old": "blue", "new": "red"}]}))
    await table.ada.slash(table.channel, "play revise", instruction="red cloak")
    assert "A crane lifts from the reeds, and Oda pulls her red cloak tight." in await study.book()
    assert "left out" not in await exported(table, "markdown")


async def test_a_deletion_leaves_a_rewrite_of_as_many_paragraphs(table, study):
    message = await study.plays("I row.", "A heron lifts.")
    await study.calls(writing(CHAPTER, FIVE))
    await purge(table.env, message)
    assert "may be out of date" in table.texts(study.thread)[-1]
    assert await chapter(study) == FIVE


async def test_a_deletion_leaves_what_was_written_in_its_place(table, study):
    message = await study.plays("I wake.", "Sun rises.")
    own = "# Morning\n\nMist lay on the water.\n\nThe bells rang out."
    await study.calls(editing("> **Ada**\n>\n> I wake.", own))
    await purge(table.env, message)
    assert (await chapter(study)).endswith(f"black.\n\n{own}\n\nSun rises.")


async def test_a_rollback_hides_a_rewrite_whole_and_says_so(table, study):
    await study.plays("I row.", "A heron lifts.")
    await study.calls(writing(CHAPTER, FIVE), writing("notes/plan", "Sink it."))
    await table.ada.slash(table.channel, "rollback", turns=1)
    assert "heron" not in await study.book()
    assert "not in the book" in await study.runs("history")
    for kind in ("markdown", "world"):
        assert "Edits from checkpoint 1 are left out" in await exported(table, kind)


async def test_a_continuation_follows_a_rewrite(table, study):
    await study.plays("I stab the troll.", "The troll dies.")
    await study.calls(writing(CHAPTER, REWRITE))
    await retell(study, "continue", more := "A heron circles twice over the dark water.")
    assert (await chapter(study)).split() == f"{REWRITE} {more}".split()


async def test_so_does_a_paragraph_that_a_revision_adds(table, study):
    await study.plays("I stab the troll.", "The troll dies.")
    await study.calls(writing(CHAPTER, REWRITE))
    table.scribe.will_say(json.dumps({"edits": [{"old": "dies.", "new": "dies.\n\nRain falls."}]}))
    await table.ada.slash(table.channel, "play revise", instruction="add rain")
    assert await chapter(study) == f"{REWRITE}\n\nRain falls."


async def test_a_swipe_says_what_it_hid_and_a_restore_what_is_told_twice(table, study):
    await study.plays("I stab the troll.", "The troll dies.")
    await study.calls(writing(CHAPTER, REWRITE))
    assert "left out" not in await exported(table, "markdown")
    await retell(study, "swipe", "It laughs and swims off.")
    assert "Edits from checkpoint 1 are left out" in await exported(table, "markdown")
    assert "turn 2 · not in the book" in await study.runs("history")
    assert "also tells turn 2 as first played" in await study.runs("restore", checkpoint=1)
    assert (await chapter(study)).startswith(REWRITE)
    assert "left out" not in await exported(table, "markdown")


async def test_play_waits_while_a_dm_is_in_author_mode(table):
    ada = await open_dm(table)
    await ada.send_dm("I step aboard.")
    await ada.slash("chat author open")
    for command in ("swipe", "rollback", "day end"):
        assert "Author mode is open here" in said(await ada.slash(command))
    assert answer(await ada.slash("chat export", format="markdown")).attachments


async def test_the_book_has_the_move_that_came_with_a_request_and_not_the_request(tmp_path, logs):
    async with open_table(tmp_path, tools="true") as table:
        study = await open_study(table)
        await study.plays("I look.", "Her cloak is blue.")
        table.lead.will_call(("previous_draft_edit", {"old": "blue", "new": "red"}))
        await study.plays("Her cloak should be red. Anyway, I row.", "Splash.")
        assert "is red.\n\n> **Ada**\n>\n> Anyway, I row.\n\nSplash." in await study.book()


async def test_a_world_says_which_checkpoint_it_has_only_in_part(table, study):
    await study.plays("I stab the troll.", "The troll dies.")
    await study.calls(writing(CHAPTER, REWRITE), writing("notes/plan", "Sink it."))
    await table.ada.slash(table.channel, "rollback", turns=1)
    made = await table.host.slash(table.channel, "chat export", format="world")
    world = zipfile.ZipFile(io.BytesIO(await answer(made).attachments[0].read()))
    (name,) = (one for one in world.namelist() if one.endswith(layout.AUTHOR_HISTORY))
    assert "Without its edits of turns that were not exported" in world.read(name).decode()


@pytest.mark.parametrize("seed", [0, 1, 2, 3, 15, 28])
async def test_removed_words_never_stay_and_a_hosts_own_are_never_erased(table, study, seed):
    chance, messages, removed, written = random.Random(seed), {}, [], []

    def word() -> str:
        return "".join(chance.choices("bcdfghjklmnpqrtvwxz", k=9))

    def prose() -> str:
        return f"{word().title()} {word()} {word()}."

    async def play():
        secret, rest = word(), f"{word()} {word()}"
        message = await study.plays(f"i hide {secret} near {rest}.", prose())
        messages[secret] = (message, rest)

    async def write():
        parts, own = (await chapter(study)).split("\n\n"), prose()
        at = chance.randrange(len(parts))
        match chance.choice(["touch up", "shout", "add", "extend", "replace", "rewrite", "move"]):
            case "touch up":
                parts = [*(one.replace("i hide", "I hide") for one in parts), own]
            case "shout":
                parts = [*(one.upper() if "hide" in one else one for one in parts), own]
            case "add":
                parts.insert(at, own)
            case "extend":
                parts[at] += f" {own}"
            case "replace":
                parts[at] = own
            case "rewrite":
                parts = [own, *(prose() for _ in parts[1:])]
            case "move":
                parts = [parts.pop(at), *parts, own]
        (result,) = await study.calls(writing(CHAPTER, "\n\n".join(parts)))
        assert "is saved" in result
        written.append(own)

    async def withdraw():
        if not messages:
            return
        removed.append(secret := chance.choice(list(messages)))
        message, rest = messages.pop(secret)
        if retyped := chance.choice(["", f"i hide near {rest}.", f"i hide {word()} near {rest}."]):
            await table.ada.edit(message, retyped)
        else:
            await purge(table.env, message)

    async def again():
        await retell(study, chance.choice(["swipe", "continue"]), prose())

    await play()
    for step in chance.choices([play, write, withdraw, again], [2, 4, 2, 2], k=14):
        await step()
    await withdraw()
    stored = " ".join(row.text for row in await rows(table, "author_contents"))
    assert [one for one in written if one not in stored] == []
    await study.calls(reading(), ("search", {"query": "hide", "folder": "history"}))
    seen = f"{stored} {table.lead.last_prompt} {await study.book()}".lower()
    assert [one for one in removed if one in seen] == []
