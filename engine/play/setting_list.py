"""What a host can set, as `/settings` lists it."""

from dataclasses import dataclass, replace
from typing import Literal

from engine.names import name_key

Page = Literal["story", "table", "adventure"]

_WEEK_SECONDS = 7 * 24 * 3600


@dataclass(frozen=True, slots=True)
class Setting:
    key: str
    label: str
    help: str
    max_length: int = 0
    """Above zero for a setting that is free text."""
    unset: str = ""
    """What an empty value means."""
    admins_only: bool = False
    server_only: bool = False
    page: Page = "story"
    long: bool = False
    """Free text that keeps its lines."""
    within: tuple[int, int] | None = None
    """The least and the most of a whole number."""

    @property
    def is_duration(self) -> bool:
        return self.key.endswith("_seconds")

    def is_called(self, name: str) -> bool:
        return name_key(name) in (self.key, name_key(self.label))


_STORY = (
    Setting("model", "Model", "Which of the operator's models writes the story"),
    Setting("temperature", "Temperature", "From 0 (steady) to 2 (wild)", max_length=8),
    Setting("length", "Reply length", "About 80, 200 or 500 words"),
    Setting("reasoning", "Reasoning", "How long the model thinks first, if it can"),
    Setting("language", "Story language", "Such as English or 中文", 40, unset="as played"),
    Setting("locale", "Bot language", "For buttons and notices that everyone sees"),
    Setting("rules", "House rules", "Added to the model's instructions", 2000, "none", long=True),
    Setting("options", "Options", "How often a reply ends with buttons"),
    Setting("listen", "Listen to", "Every message, or only mentions and replies"),
    Setting("adult", "Mature content", "Takes effect only in age-restricted channels"),
    Setting("day_ends", "Day ends at", "Such as 9pm or 21:00, or off", 20, unset="never"),
    Setting("time_zone", "Time zone", "Such as Europe/London", 64),
    Setting("mornings", "Mornings", "Wait for a player, or post the day's first scene"),
    Setting("host_role", "Host role", "Its members are hosts", unset="none", admins_only=True),
    Setting(
        "starters",
        "Who starts chats",
        "The operator pays for every reply",
        admins_only=True,
        server_only=True,
    ),
    Setting(
        "dms",
        "Play in DMs",
        "For members, with this server's cards",
        admins_only=True,
        server_only=True,
    ),
)
_TABLE = (
    Setting("table", "Table", "At a closed table, only those with a seat can play"),
    Setting("turns", "Turns form", "When the players' words are answered"),
    Setting(
        "quiet_seconds", "Quiet", "The silence that ends a turn, such as 8s", 20, within=(1, 120)
    ),
    Setting(
        "round_seconds",
        "Turn timeout",
        "How long a round, or a turn in order, waits, such as 5 min",
        20,
        within=(10, _WEEK_SECONDS),
    ),
    Setting("options_go", "Options go to", "Who picks one of a reply's options"),
    Setting(
        "vote_seconds",
        "Vote time",
        "From the first vote to the count, such as 1 min",
        20,
        within=(5, _WEEK_SECONDS),
    ),
    Setting(
        "narrator", "Narrator", "The name of a voice for the world around the cast", 40, "none"
    ),
    Setting(
        "answers", "Speakers", "The most times that the cast speaks in a reply", 8, within=(1, 6)
    ),
    Setting(
        "agency", "Agency with a preset", "Cut a reply where it speaks or decides for a player"
    ),
    Setting(
        "keep_out", "Keep out", "Topics that never appear, one a line", 1000, "none", long=True
    ),
)
_ADVENTURE = (
    Setting("ceiling", "Intensity ceiling", "Red takes effect only in age-restricted channels"),
    Setting(
        "chapter_length",
        "Chapter length",
        "When an end is suggested, such as 1500字 or 900 words",
        20,
        within=(200, 50_000),
    ),
    Setting("style_rules", "Style rules", "How the prose should read", 1000, "none", long=True),
    Setting(
        "dialogue_rules", "Dialogue rules", "For speech and punctuation", 500, "none", long=True
    ),
    Setting(
        "writing_sample",
        "Writing sample",
        "Prose whose style outranks the rules",
        4000,
        "none",
        long=True,
    ),
    Setting(
        "long_drafts",
        "Long chapters",
        "Sent whole, or summarised for a small context (not with a preset)",
    ),
)
SETTINGS = (
    *_STORY,
    *(replace(one, page="table") for one in _TABLE),
    *(replace(one, page="adventure") for one in _ADVENTURE),
)
