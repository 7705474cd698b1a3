"""Where each thing lies in a world's folder, what it is called, and how big it all may be."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable

from engine.files import MEGABYTE

FORMAT = "greenroom_world"
FORMAT_VERSION = 6
"""A world is marked with the first version that can hold it, for older readers' sake."""

MAX_FILES = 200_000
MAX_FILE_BYTES = 64 * MEGABYTE
MAX_WORLD_BYTES = 256 * MEGABYTE
MAX_DAYS = 9_999
MAX_CAST_EVER = 1_000
MAX_CANONS = 1_000
MAX_AUTHORED_CHANGES = 20_000
MAX_STEPS = 200_000
MAX_STATE_BYTES = MEGABYTE
# A file holds only what changed, but the database holds each step's whole state.
MAX_ALL_STATES_BYTES = 1024 * MEGABYTE
MAX_ALL_HANDED_BYTES = 1024 * MEGABYTE

MANIFEST = "manifest.yaml"
CHECKSUMS = "checksums.yaml"
CONFIG = "config.yaml"
FIRST_CARD = "canon"
"""The folder of the card that the chat began with. The format named it, and it holds no canon."""
CARD = f"{FIRST_CARD}/card.json"
CAST = "cast/index.yaml"
TABLE = "table.yaml"
CANONS = "canons.yaml"
CHAPTERS = "chapters"
AUTHOR = "author"
AUTHOR_HISTORY = f"{AUTHOR}/history.yaml"
VERSIONS = "versions"
VALUES = "state/values.yaml"
FACTS = "memory/facts.yaml"
LONG_TERM = "memory/long_term.md"
SUMMARIES = "memory/summaries.yaml"
FORGOTTEN = "memory/forgotten.yaml"
CALLS = "logs/calls.jsonl"
TRACE = "logs/generation_trace.md"
OWN_BOOK = "card"
TAVERN = "tavern"
OPTIONS = f"{TAVERN}/options.yaml"
PRESET = f"{TAVERN}/preset.json"
SCRIPTS = f"{TAVERN}/scripts.json"
HANDED = f"{TAVERN}/variables.jsonl"
WINDOW = f"{TAVERN}/prompt.yaml"

ID = r"[a-z][a-z0-9_]{0,79}"
AUTHORED_TEXT = rf"(chapters|notes|{VERSIONS})/{ID}\.md"
_PATH = re.compile(
    rf"""(manifest|current|config|players|table|canons|checksums)\.yaml
    |canon/(premise|rules|style|user_role)\.md
    |(canon|cast/{ID})/(card\.json|picture\.base64|lorebooks/{ID}\.json)
    |cast/index\.yaml
    |chapters/chapter_\d{{3,6}}\.md
    |author/(history\.yaml|{AUTHORED_TEXT})
    |tavern/((options|prompt)\.yaml|(preset|scripts)\.json|variables\.jsonl)
    |state/(world|calendar|progress|variables|values)\.yaml
    |(characters|scenes|arcs)/(index\.yaml
        |[^/]+/((profile|relationships|memory|timeline)\.md|(meta|triggers|progress)\.yaml))
    |days/day_\d{{4}}/((meta|day_outline|story)\.yaml|(morning_plan|timeline|summary)\.md
        |events/event_\d{{3}}/((event|choices|result|state_patch)\.yaml
            |(scene|dialogue|user_action)\.md)
        |ending/(diary\.md|(state_patch|next_day_seed|record|memory|superseded)\.yaml))
    |memory/((short|long)_term\.md
        |(facts|unresolved_threads|important_events|summaries|forgotten)\.yaml)
    |logs/((state_changes|calls)\.jsonl|(generation_trace|errors)\.md)""",
    re.VERBOSE | re.ASCII,
)
FOLDERS = (
    *(FIRST_CARD, "cast", TAVERN, "state", "characters", "scenes", "arcs"),
    *("days", CHAPTERS, AUTHOR, "memory", "logs"),
)
_RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|(com|lpt)\d")


def belongs(path: str) -> bool:
    """Whether an export can hold a file of this path."""
    return _PATH.fullmatch(path) is not None


def day_folder(day: int) -> str:
    return f"days/day_{day:04}"


def story_path(day: int) -> str:
    return f"{day_folder(day)}/story.yaml"


def chapter_path(number: int) -> str:
    return f"{CHAPTERS}/chapter_{number:03}.md"


def event_id(event: int) -> str:
    return f"event_{event:03}"


def event_folder(day: int, event: int) -> str:
    return f"{day_folder(day)}/events/{event_id(event)}"


def book_path(book_id: str, folder: str = FIRST_CARD) -> str:
    return f"{folder}/lorebooks/{book_id}.json"


def ids_for(names: Iterable[str], kind: str) -> dict[str, str]:
    """An id for each name. It depends on earlier names alone, so a later one never changes it."""
    ids: dict[str, str] = {}
    taken: set[str] = set()
    for name in dict.fromkeys(names):
        letters = re.sub("['’\u0300-\u036f]", "", unicodedata.normalize("NFKD", name).casefold())
        stem = "_".join(re.findall("[a-z0-9]+", letters))[:40].rstrip("_")
        unspelled = not stem or any(c.isalnum() and not c.isascii() for c in letters)
        if not stem[:1].isalpha() or _RESERVED_ON_WINDOWS.fullmatch(stem):
            stem = f"{kind}_{stem}".rstrip("_")
        digest = hashlib.sha256(name.encode()).hexdigest()
        candidates = [stem] * (not unspelled) + [f"{stem}_{digest[:n]}" for n in (6, 24)]
        ids[name] = next(one for one in candidates if one not in taken)
        taken.add(ids[name])
    return ids
