"""Writing one chat's recap: what may go into it, the side call, and what is kept of the answer."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from engine.days.briefing import closing_rules
from engine.days.evidence import ENOUGH, restates, support, telling, terms
from engine.memory.across.echoes import Echoes
from engine.memory.across.stretches import Account
from engine.models.calls import Occasion
from engine.models.request import ModelError
from engine.models.shapes import Most
from engine.models.tokens import estimate_tokens
from engine.names import shorten
from engine.prompt.budget import head
from engine.prompt.templates import render
from engine.prompt.transcript import as_text, prose_of
from engine.settlement.answers import Answer, Line, Paragraph, Some, sentences
from engine.settlement.asking import Side
from engine.story.ids import PlayerId
from engine.world.matching import mentioned

PURPOSE = "recap"
MOST_FACTS = 24
STORY_LENGTH = 700
QUESTION_TOKENS = 4000
_INPUT_TOKENS = 150
_LEAST_REPLY_TOKENS = 40
_FEW_FACTS = 3
_QUOTES = 4


class Written(Answer):
    recap: Paragraph
    about_player: Annotated[Some[Line], Most(8)] = Field(default=[])


@dataclass(frozen=True, slots=True)
class Draft:
    story: str
    facts: list[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class Materials:
    player_id: PlayerId
    name: str
    character: str
    others: Sequence[str]
    """The names of the chat's other players."""
    language: str
    before: Draft
    account: Account
    """Of what has been played since."""
    echoes: Echoes


@dataclass(frozen=True, slots=True)
class _Sifted:
    earlier: list[str]
    exchanges: list[tuple[str, str]]
    """The player's words, and the reply to them."""


async def write_recap(side: Side, given: Materials, occasion: Occasion) -> Draft:
    """Raises ModelError, unless asking again would be of no use."""
    sifted = await asyncio.to_thread(_sift, given)
    before = given.before
    if not (sifted.earlier or sifted.exchanges):
        return before
    names = {"player": given.name, "character": given.character}
    rules = render(
        __package__, "prompts/recap_rules", closing=closing_rules(given.language), **names
    )
    room_tokens = min(side.room(rules), QUESTION_TOKENS) - estimate_tokens(before.story) - 100
    earlier = _last_that_fit(sifted.earlier, room_tokens // 3)
    room_tokens -= sum(map(estimate_tokens, earlier))
    played = _played(given, sifted.exchanges, room_tokens)
    question = render(
        __package__, "prompts/recap", before=before.story, earlier=earlier, played=played, **names
    )
    try:
        written = await side.ask(Written, occasion, rules, question, temperature=0.2)
    except ModelError as error:
        if not error.incurable:
            raise
        written = Written.model_construct(recap="", about_player=[])
    return await asyncio.to_thread(_kept, given, sifted, before, written)


def _sift(given: Materials) -> _Sifted:
    """Only this player's part, and nothing that merely repeats another chat."""
    exchanges = []
    for turn in given.account.turns:
        if own := [said.text for said in turn.inputs if said.player_id == given.player_id]:
            # In a reply to several players there is no telling who "you" is.
            exchanges.append((" ".join(own), prose_of(turn.reply) * (len(own) == len(turn.inputs))))
    own_words = terms(" ".join(said for said, _ in exchanges))

    def clean(text: str, *, naming: bool = False) -> str:
        kept = (
            sentence
            for sentence in sentences(text)
            if not (naming and not mentioned(given.name, sentence))
            and _is_ours(given, sentence, own_words)
        )
        return "".join(kept).strip()

    earlier = [
        clean(" ".join([stretch.text, *stretch.facts]), naming=bool(given.others))
        for stretch in given.account.stretches
    ]
    cleaned = [(clean(said), clean(reply)) for said, reply in exchanges]
    return _Sifted([*filter(None, earlier)], [pair for pair in cleaned if pair[0]])


def _is_ours(given: Materials, sentence: str, own_words: set[str]) -> bool:
    if any(_names_another(sentence, other, given.name) for other in given.others):
        return False
    return not given.echoes.heard_in(sentence, own_words)


def _names_another(sentence: str, other: str, own: str) -> bool:
    """Two players may share a word of their names, as "Sam" and "Sam (2)" do."""
    if other in own:
        return mentioned(other, sentence.replace(own, " "))
    return other in sentence if mentioned(other, own) else mentioned(other, sentence)


def _played(given: Materials, exchanges: Sequence[tuple[str, str]], room_tokens: int) -> list[str]:
    """The player's words come first for room, and the last replies share what is left."""
    each = max(room_tokens // 2 // max(len(exchanges), 1), _INPUT_TOKENS)
    spoken = [as_text(f"{given.name}: {head(said, budget_tokens=each)}") for said, _ in exchanges]
    spoken = _last_that_fit(spoken, room_tokens * 2 // 3)
    room_tokens -= sum(map(estimate_tokens, spoken))
    answered = max(min(len(spoken), room_tokens // _LEAST_REPLY_TOKENS), 1)
    lines = []
    for age, said in enumerate(reversed(spoken)):
        if age < answered and (reply := exchanges[-1 - age][1]):
            reply = as_text(f"{given.character}: {reply}")
            lines.append(head(reply, budget_tokens=room_tokens // answered - 2))
        lines.append(said)
    return lines[::-1]


def _last_that_fit(texts: Sequence[str], budget_tokens: int) -> list[str]:
    kept: list[str] = []
    for text in reversed(texts):
        if kept and estimate_tokens(text) > budget_tokens:
            break
        kept.append(head(text, budget_tokens=budget_tokens))
        budget_tokens -= estimate_tokens(kept[-1]) + 2
    return kept[::-1]


def _kept(given: Materials, sifted: _Sifted, before: Draft, written: Written) -> Draft:
    """What the story bears out. Where that is little, the player's own words stand in."""
    said = [said for said, _ in sifted.exchanges]
    shown = [before.story, *sifted.earlier, *said, *(reply for _, reply in sifted.exchanges)]
    source, own_words = terms(" ".join(shown)), terms(" ".join(said))
    names = (given.name, given.character)

    def sound(sentence: str) -> bool:
        borne_out = support(telling(sentence, names), source) >= ENOUGH
        return borne_out and len(terms(sentence)) > 1 and _is_ours(given, sentence, own_words)

    story = "".join(filter(sound, sentences(written.recap))).strip()
    facts = distinct(filter(sound, written.about_player))
    if len(facts) < _FEW_FACTS:
        facts += _quotes(given, said, terms(" ".join(facts)))
    story = shorten(story or before.story, STORY_LENGTH)
    return Draft(story, distinct([*facts, *before.facts])[:MOST_FACTS])


def _quotes(given: Materials, said: Sequence[str], noted: set[str]) -> list[str]:
    """The player's weightiest words that no fact has, the latest first."""
    claims = {text: telling(text, (given.name, given.character)) for text in reversed(said)}
    missed = [text for text, claim in claims.items() if len(claim) > 2]
    missed = [text for text in missed if support(claims[text], noted) < ENOUGH]
    weightiest = sorted(missed, key=lambda text: -len(claims[text]))[:_QUOTES]
    return [f"{given.name}: “{shorten(text, 200)}”" for text in missed if text in weightiest]


def distinct(facts: Iterable[str]) -> list[str]:
    """Without those that only say an earlier one again."""
    kept: list[str] = []
    for fact in facts:
        if not any(restates(fact, other) for other in kept):
            kept.append(fact)
    return kept
