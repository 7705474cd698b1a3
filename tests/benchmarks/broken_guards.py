"""Shows that the test of secrets can fail: `python -m tests.benchmarks.broken_guards [NAME...]`.

Each guard of what a character knows is broken in turn, in this process alone, and the evenings of
`tests/scenarios/test_secrets.py` are played until a secret leaks.
"""

import asyncio
import inspect
import pkgutil
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from structlog.testing import capture_logs

from tests.support.secret_evenings import USUAL_SEEDS, Leak, play_evening

# The function, what it says, and what it is made to say.
GUARDS = {
    "history": ("story.as_seen:read_prefix", "and viewpoint.witnessed(", "and ("),
    "sections": ("story.as_seen:as_seen", "me in call.audience", "True"),
    "whispers": ("story.as_seen:as_seen", "not _is_personal(section)", "True"),
    "preset's history": ("tavern.lines:Line.seen_by", "if viewpoint.knows_all", "if True"),
    "lore timers": ("story.own_values:values_known", "if gaps else", "if False else"),
    "absence from variables": ("story.own_values:copies_after", "gaps == earlier", "True"),
    "state": ("world.known_state:state_known_to", "if viewpoint.knows_all", "if True"),
    "copied state": ("world.learning:_Lesson._may_know", "not self._unseen or", "True or"),
    "place": ("world.learning:_seen", "known if known == true", "true if True"),
    "summaries": ("memory.summaries:known_to", "if viewpoint.witnessed_turn(", "if ("),
    "merged summaries": ("memory.summaries:known_to", "row.node_id <= viewpoint.known_to", "True"),
    "cut at absences": ("story.knowing:by_audience", "turn.reply.audience", "None"),
    "day memory": ("days.own_memory:OwnMemories.at", "await knew_all(", "("),
    "scenes": ("days.own_memory:witnessed_of", "numbers.issuperset(", "("),
    "seeds": ("days.source:DaySource.offer", "not await knew_all(", "not ("),
    "plans": ("days.source:_known_of", "await was_there_for(", "("),
    "pins": ("memory.pins:_known_to", "await was_there_for(", "("),
    "recall": ("memory.recall:_viewpoint", "moment.viewpoint", "None"),
    "chapter's plan": ("adventure.chapter_source:_this_chapter", "await knowing.knew_all(", "("),
}
# Where either of two guards is enough, both are broken.
BEHIND = {"whispers": ("table.whispers:WhisperSource.offer", "section.key not in keys", "False")}


@contextmanager
def broken(name: str, old: str, new: str) -> Iterator[None]:
    function = pkgutil.resolve_name(f"engine.{name}")
    source, sound = textwrap.dedent(inspect.getsource(function)), function.__code__
    assert source.count(old) == 1, f"{name} no longer says {old!r} once"
    made = dict(function.__globals__)
    exec(source.replace(old, new), made)
    function.__code__ = made[function.__name__].__code__
    try:
        yield
    finally:
        function.__code__ = sound


def first_leak() -> str | None:
    for seed in USUAL_SEEDS:
        with tempfile.TemporaryDirectory() as folder, capture_logs():
            try:
                asyncio.run(play_evening(Path(folder), seed))
            except Leak as leak:
                return f"seed {seed}, {str(leak).splitlines()[0][:40]}"
    return None


def main() -> None:
    unnoticed = []
    for name in sys.argv[1:] or GUARDS:
        with broken(*GUARDS[name]), broken(*BEHIND[name]) if name in BEHIND else nullcontext():
            leak = first_leak()
        print(f"{name}: {leak or 'NOT NOTICED'}", flush=True)
        unnoticed += [] if leak else [name]
    if unnoticed:
        raise SystemExit(f"Broken without a leak: {', '.join(unnoticed)}")


if __name__ == "__main__":
    main()
