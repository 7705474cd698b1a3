"""Who and what a chat is played with, whichever way its request is built."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from engine.cards import library
from engine.cards.card import Card
from engine.cards.library import StoredCard
from engine.cards.picture import narrator_picture
from engine.play.core import Core
from engine.prompt.budget import head
from engine.prompt.keep_out import with_keep_out
from engine.prompt.macros import Scope, with_char
from engine.prompt.templates import render
from engine.store.database import Tx
from engine.story.chats import Chat
from engine.story.players import Player, players_of
from engine.story.settings import Settings
from engine.table.company import Member
from engine.tavern.forms import Forms, card_scope
from engine.tavern.library import Kit
from engine.tavern.scripts import Script

# Of the first card's description, which is often where the world is described.
_SETTING_TOKENS = 300


@dataclass(frozen=True, slots=True)
class Sitting:
    chat: Chat
    settings: Settings
    stored: StoredCard
    card: Card
    picture: bytes | None
    players: list[Player]
    kit: Kit
    scripts: list[Script]
    model: str
    adult: bool
    now: datetime
    first_card: Card
    """In an ensemble `card` is the speaker's, and this is the one whose story it is."""
    card_id: int | None
    """None for the narrator."""
    cast: list[str]
    """The names of an ensemble's characters."""

    @property
    def names(self) -> list[str]:
        return [player.name for player in self.players]

    @property
    def playing(self) -> list[str]:
        """Without a host who began the chat and has only watched."""
        return [one.name for one in self.players if one.first_played_at] or self.names[:1]

    @property
    def seed(self) -> str:
        return self.kit.options.seed_for(self.chat.id)

    @property
    def content_rule(self) -> str:
        return with_keep_out(render(__package__, "content", adult=self.adult), self.settings)

    def scope(self, carried: Mapping[str, Any], *, seed: str, persona: str = "") -> Scope:
        """`{{user}}` is the first player. The variables are a copy of those that were carried."""
        note = self.kit.options.note.content
        scope = card_scope(self.card, user=self.names[0], persona=persona, note=note)
        scope.seed, scope.chat_seed = seed, self.seed
        scope.players, scope.now, scope.model = self.playing, self.now, self.model
        scope.cast = self.cast
        scope.variables = deepcopy(carried.get("variables", {}))
        scope.global_variables = deepcopy(carried.get("global_variables", {}))
        return scope

    def forms(self, scope: Scope) -> Forms:
        return Forms(self.scripts, scope)


async def sitting_for(
    core: Core,
    tx: Tx,
    chat: Chat,
    settings: Settings,
    *,
    age_restricted: bool,
    speaker: Member | None = None,
) -> Sitting:
    stored = await library.lead_card(tx, chat.id)
    card, kit = await core.cards.card(tx, stored), await core.kits.of_chat(tx, chat)
    first_card, scripts, narrates = card, kit.scripts(card), bool(speaker and not speaker.stored)
    if speaker and speaker.stored and speaker.card:
        stored, card, scripts = speaker.stored, speaker.card, kit.scripts(speaker.card)
    elif speaker:
        setting = head(with_char(card.description, card.speaker), budget_tokens=_SETTING_TOKENS)
        about = render(__package__, "narrator", first=card.speaker, setting=setting)
        card = Card(name=speaker.name, description=about, scenario=card.scenario)
    picture_of = core.cards.face if chat.ensemble else core.cards.picture
    return Sitting(
        chat=chat,
        settings=settings,
        stored=stored,
        card=card,
        picture=narrator_picture() if narrates else await picture_of(tx, stored),
        players=await players_of(tx, chat.id),
        kit=kit,
        scripts=scripts,
        model=await core.budgets.lead_for(tx, chat.server_id, chat.id, settings.model),
        adult=settings.adult == "on" and age_restricted,
        now=datetime.fromtimestamp(tx.now, ZoneInfo(settings.time_zone)),
        first_card=first_card,
        card_id=None if narrates else stored.id,
        cast=await library.speakers(tx, core.cards, chat.id) if chat.ensemble else [],
    )


def variables_of(scope: Scope) -> dict[str, Any]:
    """As a turn carries them."""
    return {"variables": scope.variables, "global_variables": scope.global_variables}
