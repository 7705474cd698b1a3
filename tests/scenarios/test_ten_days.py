"""Ten days in a row, with no sense of a reset."""

import re

from tests.support.play import notices
from tests.support.table import open_table, patch

PLANTED = {
    1: ["Ada promised Oda to bring the silver bell back.", "Ada owes Oda nine crowns."],
    2: ["Ada took a deep wound in her left hand."],
    3: ["No one knows who cut the ferry rope."],
}
# Ordinary days are full enough to push the first ones out of a small context.
SUBJECTS = ["herons", "eels", "reeds", "barges", "otters", "lanterns", "millers", "willows"]


def ordinary(day: int, turn: int) -> str:
    lines = (
        f"They watched {day * 100 + turn * 10 + n} {subject} go by" + ", and went on" * 6 + "."
        for n, subject in enumerate(SUBJECTS)
    )
    return "\n".join(lines)


async def live_through(table, day: int, *, evening: int, instead: str = "") -> None:
    for text in [*PLANTED.get(day, []), instead or ordinary(day, 0), ordinary(day, 1)]:
        table.lead.will_say(text)
        await table.ada.send(table.channel, "We row on. I give my promise.")
    await table.wait_until(f"2031-01-{6 + evening:02} 04:01")


def cards(table) -> int:
    return sum("🌙" in text for text in notices(table))


async def test_what_was_planted_is_in_the_tenth_days_prompt_with_its_day(tmp_path):
    async with open_table(tmp_path, context_tokens=4096) as table:
        await table.start()
        table.scribe.will_say(patch({"op": "open_thread", "thread": "Where the river rises"}))
        for day in (1, 2, 3, 4):
            await live_through(table, day, evening=day)
        await table.restart_bot()
        await live_through(table, 5, evening=5, instead="Oda drowned, with a wound in her side.")
        assert cards(table) == 5

        await table.host.slash(table.channel, "rollback", turns=2)
        assert cards(table) == 4
        for day in (5, 6, 7, 8, 9):
            await live_through(table, day, evening=day + 1)
            if day == 7:
                await table.restart_bot()
        await table.ada.send(table.channel, "Good morning.")

        messages = table.lead.requests[-1]["messages"]
        prompt = table.lead.last_prompt
        replies = "\n".join(m["content"] for m in messages if m["role"] == "assistant")
        assert "This is day 10 of play." in prompt
        for day, texts in PLANTED.items():
            for text in texts:
                assert text not in replies, "it must come from memory, not from the history"
                assert re.search(rf"^Day {day}, \w+: {text}$", prompt, re.MULTILINE)
        assert re.search(r"Where the river rises.{1,12}day 1", prompt)
        assert "drowned" not in prompt
        assert cards(table) == 9
