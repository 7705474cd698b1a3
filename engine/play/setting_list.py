"""What a host can set, as `/settings` lists it."""

from dataclasses import dataclass, replace
from typing import Literal

from engine.locales import tr, tr_later, trc_later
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
        return name_key(name) in (self.key, name_key(self.label), name_key(tr(self.label)))


_STORY = (
    Setting(
        "model", tr_later("Model"), tr_later("Which of the operator's models writes the story")
    ),
    Setting(
        "temperature",
        tr_later("Temperature"),
        tr_later("From 0 (steady) to 2 (wild)"),
        max_length=8,
    ),
    Setting("length", tr_later("Reply length"), tr_later("About 80, 200 or 500 words")),
    Setting(
        "reasoning", tr_later("Reasoning"), tr_later("How long the model thinks first, if it can")
    ),
    Setting(
        "language",
        tr_later("Story language"),
        tr_later("Such as English or 中文"),
        40,
        unset="as played",
    ),
    Setting(
        "locale", tr_later("Bot language"), tr_later("For buttons and notices that everyone sees")
    ),
    Setting(
        "rules",
        tr_later("House rules"),
        tr_later("Added to the model's instructions"),
        2000,
        "none",
        long=True,
    ),
    Setting("options", tr_later("Options"), tr_later("How often a reply ends with buttons")),
    Setting(
        "listen", tr_later("Listen to"), tr_later("Every message, or only mentions and replies")
    ),
    Setting(
        "adult",
        tr_later("Mature content"),
        tr_later("Takes effect only in age-restricted channels"),
    ),
    Setting(
        "day_ends",
        tr_later("Day ends at"),
        tr_later("Such as 9pm or 21:00, or off"),
        20,
        unset="never",
    ),
    Setting("time_zone", tr_later("Time zone"), tr_later("Such as Europe/London"), 64),
    Setting(
        "mornings",
        tr_later("Mornings"),
        tr_later("Wait for a player, or post the day's first scene"),
    ),
    Setting(
        "host_role",
        tr_later("Host role"),
        tr_later("Its members are hosts"),
        unset="none",
        admins_only=True,
    ),
    Setting(
        "starters",
        tr_later("Who starts chats"),
        tr_later("The operator pays for every reply"),
        admins_only=True,
        server_only=True,
    ),
    Setting(
        "dms",
        tr_later("Play in DMs"),
        tr_later("For members, with this server's cards"),
        admins_only=True,
        server_only=True,
    ),
)
_TABLE = (
    Setting(
        "table", tr_later("Table"), tr_later("At a closed table, only those with a seat can play")
    ),
    Setting("turns", tr_later("Turns form"), tr_later("When the players' words are answered")),
    Setting(
        "quiet_seconds",
        tr_later("Quiet"),
        tr_later("The silence that ends a turn, such as 8s"),
        20,
        within=(1, 120),
    ),
    Setting(
        "round_seconds",
        tr_later("Turn timeout"),
        tr_later("How long a round, or a turn in order, waits, such as 5 min"),
        20,
        within=(10, _WEEK_SECONDS),
    ),
    Setting(
        "options_go", tr_later("Options go to"), tr_later("Who picks one of a reply's options")
    ),
    Setting(
        "vote_seconds",
        tr_later("Vote time"),
        tr_later("From the first vote to the count, such as 1 min"),
        20,
        within=(5, _WEEK_SECONDS),
    ),
    Setting(
        "narrator",
        tr_later("Narrator"),
        tr_later("The name of a voice for the world around the cast"),
        40,
        "none",
    ),
    Setting(
        "answers",
        tr_later("Speakers"),
        tr_later("The most times that the cast speaks in a reply"),
        8,
        within=(1, 6),
    ),
    Setting(
        "agency",
        tr_later("Agency with a preset"),
        tr_later("Cut a reply where it speaks or decides for a player"),
    ),
    Setting(
        "keep_out",
        tr_later("Keep out"),
        tr_later("Topics that never appear, one a line"),
        1000,
        "none",
        long=True,
    ),
)
_ADVENTURE = (
    Setting(
        "ceiling",
        tr_later("Intensity ceiling"),
        tr_later("Red takes effect only in age-restricted channels"),
    ),
    Setting(
        "chapter_length",
        tr_later("Chapter length"),
        tr_later("When an end is suggested, such as 1500字 or 900 words"),
        20,
        within=(200, 50_000),
    ),
    Setting(
        "style_rules",
        tr_later("Style rules"),
        tr_later("How the prose should read"),
        1000,
        "none",
        long=True,
    ),
    Setting(
        "dialogue_rules",
        tr_later("Dialogue rules"),
        tr_later("For speech and punctuation"),
        500,
        "none",
        long=True,
    ),
    Setting(
        "writing_sample",
        tr_later("Writing sample"),
        tr_later("Prose whose style outranks the rules"),
        4000,
        "none",
        long=True,
    ),
    Setting(
        "long_drafts",
        tr_later("Long chapters"),
        tr_later("Sent whole, or summarised for a small context (not with a preset)"),
    ),
)
SETTINGS = (
    *_STORY,
    *(replace(one, page="table") for one in _TABLE),
    *(replace(one, page="adventure") for one in _ADVENTURE),
)

VALUE_WORDS = trc_later(
    "setting value",
    "short", "medium", "long", "off", "on", "low", "high", "auto", "always", "sometimes", "never",
    "everything", "mentions", "wait", "post", "hosts", "everyone", "open", "closed", "at once",
    "after a quiet", "in rounds", "in order", "first click", "vote", "one player", "green",
    "yellow", "red", "whole", "summarised", "as played", "none", "evenly", "card_first",
    "card_last",
)  # fmt: skip
