"""Which of the cast are in the scene. In doubt a character is away, as that gives nothing away."""

import re
from collections.abc import Collection, Sequence

from engine.cards.card import Card
from engine.names import name_key
from engine.prompt.panels import without_panels
from engine.store.database import Tx
from engine.story import turns
from engine.story.tree import Node
from engine.story.turns import Part
from engine.table.addressing import QUOTED, Names, names_of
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
# In a character's own part, a sentence that begins so is most likely about that character.
_THE_SPEAKER = re.compile(r"(?:^|(?<=[.!?。] )|(?<=。))(?:s?he\b|[他她](?!们))")
# How many of the nodes that the scribe has yet to record are read for someone's leaving.
_NODES_READ = 40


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
    """Who seems to have left in the turns that the scribe has yet to read, hosts' word aside."""
    pending = (await last_snapshot(tx, head)).pending[-_NODES_READ:]
    told = await turns.read_turns(tx, head, from_depth=pending[0].depth)
    parts = {turn.node.id: turn.reply.parts for turn in told}
    names, gone = Names(dict(enumerate(map(names_of, cast)))), set[int]()
    for node in pending:
        gone.update(who for part in parts.get(node.id, ()) for who in _leaving(part, names))
        if gone and node.kind == "correction":
            said = await correction_at(tx, node)
            if said.field.kind == "present" and not said.presence:
                gone.clear()
            gone -= {n for n in gone if any(name in said.presence for name in spelled[n])}
    return gone


def _leaving(part: Part, names: Names) -> list[int]:
    text = names.key(QUOTED.sub(".", without_panels(part.text)).replace("*", ""))
    if part.card_id:
        text = _THE_SPEAKER.sub(lambda _: name_key(part.speaker), text)
    return [found.who for found in names.found_in(text) if _GOES.match(text, found.end)]
