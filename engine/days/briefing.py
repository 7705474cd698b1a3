"""What the planner and the chronicler are told about a chat, apart from the day itself."""

from dataclasses import dataclass

from engine.cards import library
from engine.cards.library import CardCache
from engine.models.calls import Occasion
from engine.prompt.budget import head
from engine.prompt.forgotten import Forgotten
from engine.prompt.keep_out import with_keep_out
from engine.prompt.macros import expand
from engine.prompt.templates import render
from engine.store.database import Tx
from engine.story import chats
from engine.story.chats import Chat
from engine.story.ids import ChatId, InputId, PlayerId
from engine.story.players import players_of
from engine.story.settings import Settings, settings_for
from engine.world.source import state_lines
from engine.world.state import WorldState

_PREMISE_TOKENS = 300
_INVENTING = ("outline", "seeds", "diary")


@dataclass(frozen=True, slots=True)
class Briefing:
    chat: Chat
    settings: Settings
    premise: str

    def rules(self, task: str) -> str:
        closing = closing_rules(self.settings.language)
        rules = f"{render(__package__, f'prompts/{task}_rules')}\n{closing}"
        return with_keep_out(rules, self.settings) if task in _INVENTING else rules

    def occasion(self, purpose: str, player_id: PlayerId | None, quotes: list[InputId]) -> Occasion:
        return Occasion(purpose, self.chat.server_id, self.chat.id, player_id, quotes)


def closing_rules(language: str) -> str:
    """What every side call that writes about the story is told last."""
    return render(__package__, "prompts/always", language=language)


async def briefing_for(tx: Tx, cards: CardCache, chat_id: ChatId) -> Briefing:
    chat = await chats.get_chat(tx, chat_id)
    card = await cards.card(tx, await library.lead_card(tx, chat_id))
    user = (await players_of(tx, chat_id))[0].name
    written = head(f"{card.scenario}\n{card.description}".strip(), budget_tokens=_PREMISE_TOKENS)
    premise = expand(written, char=card.speaker, user=user, seed=str(chat_id))
    settings = await settings_for(tx, chat.server_id, chat)
    return Briefing(chat, settings, head(premise, budget_tokens=_PREMISE_TOKENS))


def records(state: WorldState, forgotten: Forgotten, *, budget_tokens: int) -> list[str]:
    """The state without characters' secrets, since players see the outline that comes of it."""
    roster = {name: one.model_copy(update={"secrets": []}) for name, one in state.roster.items()}
    open_state = state.model_copy(update={"roster": roster})
    lines = state_lines(open_state, budget_tokens=budget_tokens, with_days=False)
    return [line.text for line in forgotten.from_sections(lines)]
