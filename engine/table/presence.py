"""Which of the cast are in the scene. In doubt a character is away, as that gives nothing away."""

import re
from collections.abc import Collection, Sequence

from engine.cards.card import Card
from engine.names import name_key
from engine.store.database import Tx
from engine.story import tree, turns
from engine.story.tree import Node
from engine.table.addressing import Names
from engine.world.matching import match_name
from engine.world.snapshots import correction_at, last_snapshot, state_at
from engine.world.state import WorldState

# What follows a name in a sentence that takes its bearer out of the scene.
_GOES = re.compile(
    r"(?:[ ,]+(?!not\b|never\b|to\b)[a-z]+){0,5}? (?:"
    r"(?:leaves|left)(?= the (?:room|house|hall|inn|table|shop|camp|scene)| without\b|[.,]|$)"
    r"|(?:walks|walked|storms|stormed|slips|slipped|goes|went|heads|headed|hurries|hurried)"
    r" (?:out(?! of (?!the (?:room|door|house)))|outside|off|away|upstairs|downstairs|home)\b"
    r"|departs|departed|exits|exited|is gone|was gone)"
    r"|[^。，！？不没别]{0,6}(?:离开了|走了出去|出去了|走远了|转身离[开去]|告辞)"
)
_QUOTED = re.compile(r'"[^"\n]*"|“[^”\n]*”|「[^」\n]*」')


def roster_names(state: WorldState, card: Card, others: Collection[str] = ()) -> list[str]:
    """How the state spells this character. `others` are the names of the rest of the cast."""
    taken = set(map(name_key, others)) - {name_key(card.speaker)}
    roster = [name for name in state.roster if name_key(name) not in taken]
    for name in (card.speaker, card.name):
        found = match_name(name, roster)
        # "Tom" may be Tom Reed or Tom Hale, so it says where neither is.
        if len(found) == 1 and (
            name_key(found[0]) == name_key(name) or not match_name(found[0], taken)
        ):
            return found
    return []


async def present_at(tx: Tx, head: Node, cast: Sequence[Card], *, first: Card | None) -> list[bool]:
    """For each of the cast. `first` is the card that the chat began with, if it is among them.

    The state need not list that one, whose card may be a setting rather than a person. Any other
    that it does not list has yet to appear on this line.
    """
    known = await state_at(tx, head)
    speakers = [card.speaker for card in cast]
    spelled = [roster_names(known.state, card, speakers) for card in cast]
    present = [
        any(name in known.state.present for name in names) if names else card is first
        for card, names in zip(cast, spelled, strict=True)
    ]
    if not known.turns_behind:
        return present
    gone = await _gone_unrecorded(tx, head, cast, spelled)
    return [here and n not in gone for n, here in enumerate(present)]


async def _gone_unrecorded(
    tx: Tx, head: Node, cast: Sequence[Card], spelled: Sequence[Sequence[str]]
) -> set[int]:
    """Who seems to have left in the last turn, which the scribe has yet to read."""
    last = await tree.last_turn(tx, head)
    told = [
        part.text
        for turn in await turns.read_turns(tx, last, from_depth=last.depth)
        for part in turn.reply.parts
    ]
    text = name_key(_QUOTED.sub(".", ". ".join(told)).replace("*", ""))
    names = Names({n: (card.speaker, card.name) for n, card in enumerate(cast)})
    gone = {found.who for found in names.found_in(text) if _GOES.match(text, found.end)}
    for node in (await last_snapshot(tx, head)).pending if gone else ():
        if node.kind == "correction" and node.depth > last.depth:
            said = await correction_at(tx, node)
            if said.field.kind == "present" and not said.presence:
                return set()
            gone -= {n for n in gone if any(name in said.presence for name in spelled[n])}
    return gone
