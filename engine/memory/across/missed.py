"""What a player missed, from what has been written already and one side call for the rest."""

from collections.abc import Sequence

import sqlalchemy as sa

from engine.days.briefing import closing_rules
from engine.days.evidence import ENOUGH, support, telling, terms
from engine.files import one_line
from engine.locales import tr
from engine.memory.across.tables import catch_ups
from engine.models.calls import Occasion
from engine.models.request import ModelError
from engine.models.tokens import estimate_tokens
from engine.names import shorten
from engine.prompt.budget import head
from engine.prompt.panels import without_panels
from engine.prompt.templates import render
from engine.prompt.transcript import as_text, spoken_lines
from engine.settlement.answers import Answer, Paragraph, sentences
from engine.settlement.asking import Side
from engine.store.database import Tx
from engine.story.chats import held_edition
from engine.story.ids import ChatId, PlayerId
from engine.story.turns import Turn

PURPOSE = "catch-up"
QUESTION_TOKENS = 4000
QUOTED_TURNS = 4
PLAYER_PAUSE_SECONDS = 120
CALLS_AN_HOUR = 10
_HOUR = 3600
_LEAST_TURN_TOKENS = 60
_SHORT_LENGTH = 900
# A retelling that says less than this serves worse than the turns themselves.
_LEAST_TERMS = 8


class Retold(Answer):
    missed: Paragraph


def is_short(turns: Sequence[Turn]) -> bool:
    """Whether it is as quick to read as any retelling."""
    texts = (text for t in turns for text in (t.reply.text, *(said.text for said in t.inputs)))
    return len(turns) <= 1 or (len(turns) <= QUOTED_TURNS and sum(map(len, texts)) <= _SHORT_LENGTH)


def quoted_turns(turns: Sequence[Turn]) -> list[str]:
    """The last few, as they were played."""
    length = _SHORT_LENGTH if is_short(turns) else _SHORT_LENGTH // 3
    lines = []
    for turn in turns[-QUOTED_TURNS:]:
        spoken = [(said.name, said.text) for said in turn.inputs]
        spoken += [
            (part.speaker, without_panels(part.text).replace("*", "")) for part in turn.reply.parts
        ]
        lines += [f"{name}: {shorten(one_line(text), length)}" for name, text in spoken if text]
    return lines


def most_turns(side: Side) -> int:
    """How many one retelling has room for."""
    return max(_room_tokens(side, "") // _LEAST_TURN_TOKENS, 1)


def _rules(language: str) -> str:
    return render(__package__, "prompts/missed_rules", closing=closing_rules(language))


def _room_tokens(side: Side, language: str) -> int:
    return min(side.room(_rules(language)), QUESTION_TOKENS) - 60


async def retell(side: Side, turns: Sequence[Turn], occasion: Occasion, *, language: str) -> str:
    """Without what the turns do not bear out. Raises ModelError."""
    played = _fitted(turns, _room_tokens(side, language))
    spoke = [said.name for turn in turns for said in turn.inputs]
    names = [*dict.fromkeys([*spoke, *(p.speaker for turn in turns for p in turn.reply.parts)])]
    question = render(__package__, "prompts/missed", played=played, names=names)
    written = await side.ask(Retold, occasion, _rules(language), question, temperature=0.2)
    source = terms(" ".join(played))
    kept = [
        sentence
        for sentence in sentences(written.missed)
        if support(telling(sentence, names), source) >= ENOUGH
    ]
    if not kept or len(telling(" ".join(kept), names)) < min(_LEAST_TERMS, 2 * len(spoke)):
        raise ModelError("empty", problem=tr("The side model wrote no usable recap."))
    return "".join(kept).strip()


def _fitted(turns: Sequence[Turn], room_tokens: int) -> list[str]:
    """Each has an even share, and what a short one leaves goes to those after it."""
    played = []
    for position, turn in enumerate(turns):
        share = room_tokens // (len(turns) - position) - 3
        said = head(spoken_lines(turn.inputs), budget_tokens=share // 2)
        reply = "\n".join(
            as_text(f"{p.speaker}: {one_line(without_panels(p.text))}") for p in turn.reply.parts
        )
        reply = head(reply, budget_tokens=share - estimate_tokens(said))
        played.append(f"{said}\n{reply}".strip())
        room_tokens -= estimate_tokens(played[-1]) + 2
    return played


async def retold_before(tx: Tx, chat_id: ChatId, subject: str) -> str | None:
    query = sa.select(sa.func.max(catch_ups.c.text)).filter_by(chat_id=chat_id, subject=subject)
    text: str | None = await tx.value(query)
    return text


async def claim_call(tx: Tx, chat_id: ChatId, player_id: PlayerId, subject: str) -> int | None:
    """The row to keep the answer in, or None if too many have been asked for. Failures count."""
    if await held_edition(tx, chat_id) is None:
        return None
    own = catch_ups.c.chat_id == chat_id
    await tx.run(catch_ups.delete().where(own, catch_ups.c.created_at < tx.now - 24 * _HOUR))
    made = await tx.rows(catch_ups.select().where(own, catch_ups.c.created_at > tx.now - _HOUR))
    just_now = [row for row in made if row.created_at > tx.now - PLAYER_PAUSE_SECONDS]
    if len(made) >= CALLS_AN_HOUR or any(
        row.player_id == player_id or row.subject == subject for row in just_now
    ):
        return None
    return await tx.insert(
        catch_ups, chat_id=chat_id, player_id=player_id, subject=subject, created_at=tx.now
    )


async def keep_retelling(tx: Tx, claim: int, text: str | None) -> None:
    await tx.update(catch_ups, claim, text=text)


async def forget_retellings(tx: Tx, chat_id: ChatId) -> None:
    await tx.run(catch_ups.update().filter_by(chat_id=chat_id).values(text=None))
