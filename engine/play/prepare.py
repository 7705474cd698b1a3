"""Gathers what a reply needs from the database and the features, and composes its prompt."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from engine.models.request import Request
from engine.models.tokens import estimate_tokens
from engine.play.core import Core
from engine.play.frame import Frame, frame_for
from engine.prompt.budget import tail
from engine.prompt.compose import Brief, Prompt, compose
from engine.prompt.offers import Moment, Offer
from engine.prompt.templates import render
from engine.prompt.transcript import as_text
from engine.story import chats, turns
from engine.story.branches import Branch
from engine.story.chats import Chat
from engine.story.ids import PlayerId
from engine.story.inputs import Input
from engine.story.settings import Settings, settings_for
from engine.story.tree import Node
from engine.story.turns import Origin, Section, Turn

SCANNED_MESSAGES = 3


@dataclass(frozen=True, slots=True, kw_only=True)
class Take:
    """A reply that is wanted: to new inputs, in place of the last turn, or to set a scene."""

    origin: Origin
    parent: Node
    inputs: Sequence[Input]
    replaces: Turn | None = None
    note: str = ""
    asked_by: PlayerId | None = None

    @property
    def so_far(self) -> str:
        return self.replaces.reply.text if self.replaces and self.origin == "continue" else ""


@dataclass(frozen=True, slots=True)
class Prepared:
    chat: Chat
    frame: Frame
    settings: Settings
    inputs: Sequence[Input]
    """Those of the take's inputs that this turn has room for. The rest form the next."""
    history: Sequence[Turn]
    prompt: Prompt
    picture: bytes | None
    reasons: list[tuple[str, str]]
    revisions: dict[str, int]

    @property
    def request(self) -> Request:
        return Request(
            self.frame.model,
            self.prompt.messages,
            self.frame.reply_tokens,
            self.settings.temperature,
            self.settings.reasoning,
        )


async def prepare(core: Core, branch: Branch, take: Take, *, context_tokens: int) -> Prepared:
    async with core.db.read() as tx:
        chat = await chats.get_chat(tx, branch.chat_id)
        settings = await settings_for(tx, chat.server_id, chat)
        frame = await frame_for(
            core,
            tx,
            chat,
            settings,
            age_restricted=branch.age_restricted,
            context_tokens=context_tokens,
        )
        picture = await core.cards.picture(tx, frame.stored)
        prefix, history = await turns.read_prefix(tx, take.parent)
    inputs = take.inputs if take.replaces else _first_that_fit(take.inputs, frame.spare_tokens // 2)
    recent = [*_last_messages(history), *(said.text for said in inputs)]
    moment = Moment(chat, take.parent, inputs, recent, frame.spare_tokens, frame.expand)
    offers = [await source.offer(moment) for source in core.features.sources]
    depth = take.parent.depth + 1
    prompt = compose(
        Brief(
            frame=frame.opening,
            closing=frame.closing,
            offers=[*offers, _reminders(history, settings, depth)],
            prefix=prefix,
            history=history,
            depth=depth,
            inputs=inputs,
            with_options=settings.options != "never",
            room_tokens=frame.room_tokens,
            speaker=frame.card.speaker,
            note=_note(take),
            so_far=tail(take.so_far, budget_tokens=frame.spare_tokens // 2),
        )
    )
    reasons = [*(reason for offer in offers for reason in offer.reasons), *frame.reasons]
    revisions = {f"card:{frame.stored.id}": frame.stored.revision}
    for offer in offers:
        revisions |= offer.revisions
    return Prepared(chat, frame, settings, inputs, history, prompt, picture, reasons, revisions)


def _first_that_fit(inputs: Sequence[Input], budget_tokens: int) -> Sequence[Input]:
    totals = accumulate(estimate_tokens(f"{said.name}: {said.text}") + 1 for said in inputs)
    return inputs[: max(1, sum(total <= budget_tokens for total in totals))]


def _last_messages(history: Sequence[Turn]) -> list[str]:
    messages = [
        text
        for turn in history[-SCANNED_MESSAGES:]
        for text in (*(said.text for said in turn.inputs), turn.reply.text)
        if text
    ]
    return messages[-SCANNED_MESSAGES:]


def _note(take: Take) -> str:
    if take.origin == "continue":
        return render(__package__, "notes", kind="continue")
    if take.note:
        return render(__package__, "notes", kind="swipe", text=as_text(take.note))
    if take.inputs:
        return ""
    return render(__package__, "notes", kind="opening" if take.parent.kind == "root" else "scene")


def _reminders(history: Sequence[Turn], settings: Settings, depth: int) -> Offer:
    """A model copies its own last reply, so a fault in that one is pointed out."""
    kinds = []
    if history and history[-1].reply.finish == "repeat":
        kinds.append("repeat")
    if history and settings.options == "always" and not history[-1].reply.options:
        kinds.append("options")
    return Offer(
        current=[
            Section("note", f"{kind} {depth}", render(__package__, "notes", kind=kind))
            for kind in kinds
        ]
    )
