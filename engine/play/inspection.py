"""What the lead was last sent, and why."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from engine.errors import PlayError
from engine.locales import tr, trc_later
from engine.models.calls import Call, recent_calls
from engine.models.request import Message
from engine.play.access import table_of
from engine.play.core import Core
from engine.play.seat import Seat
from engine.play.tables import last_prompts
from engine.play.take import Prepared
from engine.store.database import Tx
from engine.story.ids import BranchId
from engine.story.tables import branches, chats
from engine.table.whispers import hidden
from engine.world.snapshots import state_at

# A prompt is kept in English. These are the fixed names of its sections, and the fixed reasons.
_WORDS = trc_later(
    "inspection",
    "Role", "Card", "Preset's rules", "Card's instructions", "Tools' guide", "Rules",
    "Example dialogue", "Summary", "The end of the last reply", "Input", "done", "refused",
    "left out, to keep room for the story", "left out, as it is too long for this context",
    "New character", "New pinned", "New dice", "New note", "New players", "New chapter",
    "New manner", "New whispered", "New state", "New chapters", "New summary", "New day",
    "New memory", "New canon", "New recalled", "New lore", "New acquaintance",
)  # fmt: skip
_PURPOSES = trc_later(
    "purpose of a call",
    "reply", "swipe", "continue", "scene", "impersonate", "whisper", "revise", "btw", "assist",
    "author", "promotion", "catch-up", "scribe", "summary", "diary", "seeds", "memory", "outline",
    "compaction", "recap", "embedding", "sorting", "style", "draft", "chapter plan",
    "chapter check", "chapter record", "chapter review",
)  # fmt: skip
_EDITION = sa.select(chats.c.edition).where(chats.c.id == sa.bindparam("chat_id"))


@dataclass(frozen=True)
class SentPrompt:
    model: str
    tokens: int
    reply_tokens: int
    context_tokens: int
    outline: list[tuple[str, int]]
    reasons: list[tuple[str, str]]
    messages: list[Message]
    speaker: str = ""
    """In an ensemble, whose it was."""


@dataclass(frozen=True, slots=True)
class Inspection:
    prompt: SentPrompt
    calls: list[Call]
    scribe_warnings: list[str]


async def keep_prompt(tx: Tx, branch_id: BranchId, prepared: Prepared) -> None:
    """Unless a message that it quotes may have been edited or deleted since it was built."""
    chat, prompt = prepared.sitting.chat, prepared.prompt
    if await tx.value(_EDITION, chat_id=chat.id) != chat.edition:
        return
    sent = SentPrompt(
        model=prepared.request.model,
        tokens=prompt.tokens,
        reply_tokens=prepared.request.max_tokens,
        context_tokens=prepared.context_tokens,
        outline=prompt.outline,
        reasons=prepared.reasons,
        messages=[],
        speaker=prepared.sitting.card.speaker if chat.ensemble else "",
    )
    stored = vars(sent) | {"messages": [_for_hosts(m) for m in prompt.messages]}
    await tx.put(last_prompts, branch_id=branch_id, prompt=stored)


def _for_hosts(message: Message) -> Message:
    return {**message, "content": hidden(message["content"])}


async def forget_prompts(tx: Tx, branch_ids: Sequence[BranchId]) -> None:
    """For every branch of those branches' chats, since they share their past."""
    chat_ids = sa.select(branches.c.chat_id).where(branches.c.id.in_(branch_ids)).correlate(None)
    related = sa.select(branches.c.id).where(branches.c.chat_id.in_(chat_ids))
    await tx.run(last_prompts.delete().where(last_prompts.c.branch_id.in_(related)))


async def inspect(core: Core, seat: Seat) -> Inspection:
    async with core.db.read() as tx:
        table = await table_of(tx, seat)
        table.require_host(tr("inspect the prompt"))
        query = sa.select(last_prompts.c.prompt).filter_by(branch_id=table.branch.id)
        if not (stored := await tx.value(query)):
            raise PlayError(
                tr("No prompt has been sent from here yet, or since a message was changed."),
                remedy=tr("Play a turn first."),
            )
        calls = await recent_calls(tx, table.chat.id, limit=6)
        return Inspection(SentPrompt(**stored), calls, (await state_at(tx, table.head)).warnings)
