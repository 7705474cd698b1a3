"""A chapter from its plan to the next one's, in piped play."""

from tests.bot.cli.test_terminal import card_file
from tests.scenarios.test_chapter_ending import CONTRADICTION, DROWNS, ROWS


def test_a_whole_chapter_is_played_by_the_commands_that_its_cards_name(
    greenroom, with_model, models
):
    models.lead.will_say("A lantern swings.", DROWNS, ROWS, "The ferry lands.", "Morning comes.")
    models.chapters["check"].will_say(CONTRADICTION)
    lines = [
        *("/chapter setup The river is rising.", "/chapter setup Ada is a pilgrim."),
        "/chapter plan Cross by night goal: Land unseen curve: 冷热",
        *("确认", "I watch.", "I row.", "/chapter review", "落盘", "/chapter reopen", "I land."),
        *("/chapter end anyway", "/chapter confirm"),
    ]

    done = greenroom("play", card_file(), "--as", "Ada", "--style", "adventure", answers=lines)

    assert (done.code, done.err) == (0, "")
    shown = ["`/chapter setup`", "Land unseen", "A lantern swings.", "Review of chapter 1"]
    shown += ["`/chapter reopen`", "End of chapter 1", "📖 Chapter 2", "Morning comes."]
    assert sorted(shown, key=done.out.index) == shown
    for told in (
        "characters: Ada is a pilgrim.",
        "direction: Cross by night",
        "At last The ferry lands.",
    ):
        assert told in models.lead.last_prompt
