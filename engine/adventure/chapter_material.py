"""What the side model is shown of an adventure, when it plans, checks, reviews or records it."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from engine.adventure.chapter_records import last_anchors
from engine.adventure.chapters import Chapter, departures_from, turns_of
from engine.adventure.lengths import is_chinese
from engine.adventure.plans import Plan, Setup
from engine.cards.library import CardCache
from engine.days.briefing import Briefing, briefing_for, closing_rules, records
from engine.models.calls import Occasion
from engine.models.tokens import estimate_tokens
from engine.prompt.agency import Guard
from engine.prompt.budget import head, tail
from engine.prompt.forgotten import Forgotten, forgotten_at
from engine.prompt.templates import render
from engine.prompt.transcript import prose_of, spoken_lines, spoken_reply
from engine.store.database import Tx
from engine.story import tree, turns
from engine.story.ids import NodeId, PlayerId
from engine.story.players import personas_of, players_of
from engine.story.tables import turns as turn_rows
from engine.story.tree import Node
from engine.story.turns import Turn
from engine.table.votes import words_by_name
from engine.world.changes import Change, changes
from engine.world.snapshots import state_at
from engine.world.state import WorldState

# Of a chapter that is too long to read whole, each turn that is read keeps at least this much.
_LEAST_PASSAGE_TOKENS = 60
_REVISIONS = sa.select(*turn_rows.c["node_id", "revisions"]).where(
    turn_rows.c.node_id.in_(tree.LINE_IDS)
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Material:
    briefing: Briefing
    chapter: Chapter | None
    told: Sequence[Turn]
    """The chapter's turns. Before the first chapter, the greeting."""
    unguarded: set[NodeId]
    """Those of them that a preset wrote with leave to speak for the players."""
    state: WorldState
    changes: list[Change]
    """Since the chapter opened."""
    recorded: bool
    """Whether the scribe has read it all."""
    departures: list[str]
    anchors: list[str]
    players: dict[str, str]
    """What each one's persona says, by name."""
    first_names: dict[PlayerId, str]
    """What those who had played before the chapter were called when it opened."""
    forgotten: Forgotten

    @property
    def setup(self) -> Setup:
        return self.chapter.setup if self.chapter else Setup()

    @property
    def plan(self) -> Plan | None:
        """The chapter's, without what has since been forgotten."""
        if not self.chapter:
            return None
        plan, known = self.chapter.plan, self.forgotten.from_text
        return Plan(direction=known(plan.direction), goal=known(plan.goal), curve=plan.curve)

    @property
    def written(self) -> list[Turn]:
        """The turns whose replies are the lead's. A host's own narration is not judged."""
        return [turn for turn in self.told if turn.reply.origin != "narration"]

    @property
    def guarded(self) -> list[tuple[Turn, Guard]]:
        """Those of them that were not to speak for the players, each with who played by then.

        A name that a player took later may until then have been anyone's in the story.
        """
        names, found = dict(self.first_names), []
        for turn in self.told:
            names |= {said.player_id: said.name for said in turn.inputs}
            if turn.reply.origin == "narration" or turn.node.id in self.unguarded:
                continue
            assisted = [names[said.player_id] for said in turn.inputs if said.kind == "assist"]
            spared = {*assisted, *(part.speaker for part in turn.reply.parts)}
            players = [name for name in names.values() if name not in spared]
            found.append((turn, Guard(players, words_by_name(turn.inputs), assisted=assisted)))
        return found

    @property
    def ending(self) -> str:
        return prose_of(self.told[-1].reply) if self.told else ""

    @property
    def chinese(self) -> bool:
        return is_chinese(self.ending or self.briefing.premise, self.briefing.settings.language)

    @property
    def names(self) -> list[str]:
        speakers = (part.speaker for turn in self.told for part in turn.reply.parts)
        return list(dict.fromkeys([*self.players, *self.state.roster, *speakers]))

    def rules(self, task: str, **values: object) -> str:
        own = render(__package__, f"prompts/chapter_{task}_rules", **values)
        return f"{own}\n{closing_rules(self.briefing.settings.language)}"

    def occasion(self, task: str, player_id: PlayerId | None = None) -> Occasion:
        quotes = [said.id for turn in self.told for said in turn.inputs]
        return self.briefing.occasion(f"chapter {task}", player_id, quotes)

    def records(self, *, budget_tokens: int) -> list[str]:
        """Players read what comes of these, so they hold nothing that is hidden from players."""
        return records(self.state.for_players(), self.forgotten, budget_tokens=budget_tokens)

    def story(self, *, budget_tokens: int) -> tuple[str, bool]:
        """The chapter's text, and whether that is the whole of it."""
        passages = [
            "\n".join(filter(None, (spoken_lines(turn.inputs), spoken_reply(turn.reply))))
            for turn in self.told
        ]
        if estimate_tokens(whole := "\n\n".join(passages)) <= budget_tokens:
            return whole, True
        *earlier, last = passages
        last = tail(last, budget_tokens=budget_tokens // 3 if earlier else budget_tokens)
        left = max(budget_tokens - estimate_tokens(last), 1)
        earlier = earlier[:: len(earlier) * _LEAST_PASSAGE_TOKENS // left + 1]
        shares = (head(one, budget_tokens=left // len(earlier) - 2) for one in earlier)
        return "\n\n".join(filter(None, (*shares, last))), False


async def gather(tx: Tx, cards: CardCache, chapter: Chapter | None, at: Node) -> Material:
    """As things stand at a node of the chapter, or before the first."""
    briefing, known = await briefing_for(tx, cards, at.chat_id), await state_at(tx, at)
    forgotten = await forgotten_at(tx, at)
    if chapter:
        told, before = await turns_of(tx, chapter, at), (await state_at(tx, chapter.opened)).state
    else:
        last = await tree.last_turn(tx, at)
        told, before = await turns.read_turns(tx, last, from_depth=last.depth), known.state
    everyone = await players_of(tx, at.chat_id)
    playing = [one for one in everyone if one.first_played_at] or everyone
    ids = [one.player_id for one in playing]
    worn = await personas_of(tx, briefing.chat.server_id, at.chat_id, ids)
    return Material(
        briefing=briefing,
        chapter=chapter,
        told=told,
        unguarded=set() if briefing.settings.agency == "on" else await _by_presets(tx, told),
        state=known.state,
        changes=[one for one in changes(before, known.state) if not forgotten.is_in(one.text)],
        recorded=not known.turns_behind,
        departures=forgotten.from_texts(departures_from(chapter, known.state)),
        anchors=forgotten.from_texts(await last_anchors(tx, chapter)),
        players={
            one.name: worn[one.player_id].description if one.player_id in worn else ""
            for one in playing
        },
        first_names={player_id: one.name for player_id, one in before.players.items()},
        forgotten=forgotten,
    )


async def _by_presets(tx: Tx, told: Sequence[Turn]) -> set[NodeId]:
    if not told:
        return set()
    line = tree.line_params(told[-1].node, from_depth=told[0].node.depth)
    rows = await tx.rows(_REVISIONS, **line)
    return {row.node_id for row in rows if any(key.startswith("preset:") for key in row.revisions)}
