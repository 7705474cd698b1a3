"""The resident note: a player's recaps, merged into what a prompt always holds."""

from collections.abc import Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from engine.memory.across.copies import KIND
from engine.memory.across.recaps import Recap
from engine.memory.across.writing import distinct
from engine.models.tokens import estimate_tokens
from engine.prompt.templates import render
from engine.prompt.transcript import as_text
from engine.story.turns import Section

NOTE_LENGTH = 4000
NOTE_CHATS = 8
PART = "note"
_FACTS_FIRST = 3


def heading(recap: Recap, player: str, zone: str) -> str:
    date = datetime.fromtimestamp(recap.played_at, ZoneInfo(zone)).date().isoformat()
    return as_text(
        render(__package__, "prompts/heading", player=player, then=recap.name, date=date)
    )


def write_note(
    recaps: Sequence[Recap], player: str, zone: str, *, budget_tokens: int
) -> list[Section]:
    """A section for each chat, from recaps that come latest first.

    No model rewrites it, so each line is known to be of one chat, and can leave with that chat. A
    fact that several have is given once. Every chat has its turn before any is told at length.
    """
    recaps = recaps[:NOTE_CHATS]
    unsaid = set(distinct(fact for recap in recaps for fact in recap.facts))
    wanted = []
    for age, recap in enumerate(recaps):
        facts = [fact for fact in recap.facts if fact in unsaid]
        unsaid -= set(facts)
        wanted += [(0, age, fact) for fact in facts[:_FACTS_FIRST]]
        wanted += [(1 if age else 0, age, recap.story)] * bool(recap.story)
        wanted += [(2 + rank // 4, age, fact) for rank, fact in enumerate(facts[_FACTS_FIRST:])]
    told: dict[int, list[str]] = {}
    length = NOTE_LENGTH
    for _, age, text in sorted(wanted, key=lambda one: one[:2]):
        lines = [] if age in told else [heading(recaps[age], player, zone)]
        lines.append(f"- {as_text(text)}")
        added = "\n".join(lines) + "\n"
        if len(added) <= length and (tokens := estimate_tokens(added)) <= budget_tokens:
            told.setdefault(age, []).extend(lines)
            length, budget_tokens = length - len(added), budget_tokens - tokens
    return [
        Section(KIND, recaps[age].origin.key(PART), "\n".join(lines), -age)
        for age, lines in sorted(told.items())
    ]


def fits(sections: Sequence[Section], *, budget_tokens: int) -> bool:
    text = "\n".join(section.text for section in sections)
    return len(text) <= NOTE_LENGTH and estimate_tokens(text) <= budget_tokens
