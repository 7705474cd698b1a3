"""Having the lead change only what a player asks in the last reply."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from engine.errors import PlayError, Stale
from engine.files import storable_text
from engine.locales import tr
from engine.models.calls import Occasion
from engine.models.request import Completion, Message, Request
from engine.models.tokens import estimate_tokens
from engine.names import check_length
from engine.play.access import Table
from engine.play.agency import guard_of
from engine.play.engine import Engine
from engine.play.moves import holding, moved
from engine.play.room.editing import as_options, revisable_turn
from engine.play.room.retaking import commit_revision
from engine.play.seat import Seat
from engine.play.sitting import Sitting, sitting_for
from engine.play.stage import Draft
from engine.play.staging import Staged
from engine.play.swipes import MAX_NOTE_LENGTH
from engine.play.table.voices import company_before
from engine.prompt.budget import head, tail
from engine.prompt.macros import with_char
from engine.prompt.templates import render
from engine.prompt.transcript import as_text, spoken_lines, spoken_reply
from engine.store.database import Tx
from engine.story import branches, turns
from engine.story.ids import NodeId
from engine.story.turns import Turn
from engine.writing import revising
from engine.writing.revising.reviser import Reviser, Revision
from engine.writing.revising.wording import Voice, Wording

PURPOSE = "revise"

_NODES_READ = 3
# At most, and never more than a tenth of the context each.
_CARD_TOKENS, _SCENE_TOKENS = 500, 600
_LEAST_ANSWER_TOKENS = 150
_TEMPERATURE = 0.3


class Stopped(PlayError):
    def __init__(self) -> None:
        super().__init__(tr("Stopped. The reply is as it was."))


@dataclass(frozen=True, slots=True)
class _Scene:
    turn: Turn
    """As models may know it."""
    earlier: Sequence[Turn]
    sittings: Sequence[Sitting]
    """One for each part."""


async def revise(
    engine: Engine, seat: Seat, instruction: str, *, at: NodeId | None = None
) -> Revision:
    """The branch is held as for a swipe. If this fails or is stopped, nothing has changed."""
    check_length(instruction, MAX_NOTE_LENGTH, of="An instruction")
    if not (instruction := storable_text(instruction).strip()):
        raise PlayError(tr("There is no instruction."), remedy=tr("Say what should change."))
    async with holding(engine, seat, at=at) as table:
        last = await revisable_turn(engine, table)
        async with engine.db.read() as tx:
            scene = await _scene(engine, tx, table, last)
        reply, voices = scene.turn.reply, _voices(scene)
        wording = Wording(tuple(part.text for part in reply.parts), reply.options)
        async with _at_work(engine, table, scene, voices[0]) as draft:
            ask = partial(_ask, engine, table, scene, draft)
            reviser = Reviser(ask, voices, _background(scene, engine.config.context_tokens))
            revision = await reviser.revised(wording, instruction)
            options = as_options(revision.wording.options, reply.options, table.settings)
            async with engine.db.write() as tx:
                if not await branches.get_branch(tx, table.branch.id):
                    raise Stale(tr("The chat was deleted."))
                await commit_revision(tx, table.branch, scene.turn, revision.wording.texts, options)
                if draft.halt.is_set():
                    raise Stopped
    return revision


async def _scene(engine: Engine, tx: Tx, table: Table, last: Turn) -> _Scene:
    node, restricted = last.node, table.seat.age_restricted
    *earlier, turn = await turns.read_turns(tx, node, from_depth=max(node.depth - _NODES_READ, 0))
    if company := await company_before(engine, tx, table.chat, node):
        # No speaker is to learn of a turn that they missed.
        present = set(turn.reply.audience or ())
        earlier = [one for one in earlier if present <= set(one.reply.audience or ())]
    seated = partial(sitting_for, engine, tx, table.chat, table.settings, age_restricted=restricted)
    sittings = [
        await seated(speaker=company.member(part.card_id) if company else None)
        for part in turn.reply.parts
    ]
    return _Scene(turn, earlier, sittings)


def _voices(scene: _Scene) -> list[Voice]:
    names = [said.name for turn in scene.earlier for said in turn.inputs]
    voices = []
    for part, sitting in zip(scene.turn.reply.parts, scene.sittings, strict=True):
        others = [name for name in sitting.cast if name != part.speaker]
        guard = guard_of(sitting, scene.turn.inputs, others=others, recent_names=names)
        voices.append(Voice(part.speaker, guard, others))
    return voices


def _background(scene: _Scene, context_tokens: int) -> str:
    """One call serves a whole cast, so it has only their manners, and none of their secrets."""
    first, share = scene.sittings[0], context_tokens // 10
    cards = {one.card.speaker: one.card for one in scene.sittings}
    speakers = []
    for name, card in cards.items():
        about = f"{card.personality}\n{card.description if len(cards) == 1 else ''}".strip()
        about = with_char(about, name).replace("{{user}}", first.names[0])
        budget_tokens = min(_CARD_TOKENS, share) // len(cards)
        speakers.append((name, head(about, budget_tokens=budget_tokens)))
    lines = [
        text
        for one in scene.earlier
        for text in (spoken_lines(one.inputs), spoken_reply(one.reply))
    ]
    told = "\n".join(filter(None, (*lines, spoken_lines(scene.turn.inputs))))
    return render(
        revising.__name__,
        "background",
        speakers=speakers,
        players=list(map(as_text, first.playing)),
        scene=tail(told, budget_tokens=min(_SCENE_TOKENS, share)),
        content=first.content_rule,
    )


async def _ask(
    engine: Engine,
    table: Table,
    scene: _Scene,
    draft: Draft,
    messages: Sequence[Message],
    answer_tokens: int,
    schema: Mapping[str, Any] | None,
) -> Completion:
    chat, model = table.chat, scene.sittings[0].model
    room_tokens = engine.config.context_tokens - sum(
        estimate_tokens(m["content"]) for m in messages
    )
    if room_tokens < _LEAST_ANSWER_TOKENS:
        raise PlayError(
            tr("That reply is too long for this model to revise."),
            remedy=tr("`/play edit` changes it."),
        )
    answer_tokens += engine.models.provider.reasoning_allowance(model, "off")
    request = Request(model, messages, min(answer_tokens, room_tokens), _TEMPERATURE, "off")
    quotes = [said.id for turn in (*scene.earlier, scene.turn) for said in turn.inputs]
    occasion = Occasion(PURPOSE, chat.server_id, chat.id, table.seat.player_id, quotes)
    try:
        return await engine.models.call(replace(request, schema=schema), occasion, halt=draft.halt)
    finally:
        if draft.halt.is_set():
            raise Stopped


@asynccontextmanager
async def _at_work(
    engine: Engine, table: Table, scene: _Scene, voice: Voice
) -> AsyncIterator[Draft]:
    """A draft with no text stands for the work, with the Stop button that any reply has."""
    branch, turn = table.branch, scene.turn
    draft = Draft(
        speaker=voice.speaker,
        picture=scene.sittings[0].picture,
        guard=voice.guard,
        owners=frozenset({table.seat.player_id, *(said.player_id for said in turn.inputs)}),
        replaces=turn.node.id,
        adventure=table.settings.style == "adventure",
    )
    draft.say_doing(tr("Revising"))
    staged, cancelled = await Staged.begin(engine, branch, draft), False
    try:
        yield draft
    except asyncio.CancelledError:
        # The bot is stopping, and its next start puts the reply back.
        cancelled = True
        raise
    finally:
        await staged.end(at_once=cancelled)
        if not cancelled:
            async with engine.db.write() as tx:
                await branches.touch(tx, branch.id, writing_since=None)
            await moved(engine, branch)
