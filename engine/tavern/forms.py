"""A message has three forms: as it is stored, as it is sent to the model, and as it is shown."""

import re
from collections.abc import Sequence
from dataclasses import replace

from engine.cards.card import Card
from engine.lore.rules import Position
from engine.lore.situation import Fired
from engine.prompt.agency import label
from engine.prompt.clean import split_options
from engine.prompt.macros import Said, Scope
from engine.prompt.update_blocks import without_updates
from engine.story.inputs import Input
from engine.story.turns import Turn
from engine.tavern.fillings import CARD_FIELDS
from engine.tavern.scripts import Passage, Placement, Rewriter, Script

MAX_ADDED_TO_INPUT = 4_000

_PLACEMENTS = {"user": Placement.USER, "assistant": Placement.AI}
_SPACE_AT_LINE_END = re.compile(r"(?<![^\S\r\n])[^\S\r\n]++$", re.MULTILINE)


class Forms:
    """Runs one turn's regex scripts. Its methods block, so call them `in_pattern_thread`."""

    def __init__(self, scripts: Sequence[Script], scope: Scope) -> None:
        self.scope = scope
        self.has_scripts = bool(scripts)
        self._rewriter = Rewriter(scripts, scope)

    @property
    def stopped(self) -> list[str]:
        return list(self._rewriter.stopped)

    @property
    def rewrites_replies(self) -> bool:
        """If so, a reply cannot be shown until it is whole."""
        return any(self._rewriter.affects(Placement.AI, use) for use in ("stored", "display"))

    def stored(self, text: str, placement: Placement) -> str:
        return self._rewriter.rewrite([Passage(text, placement)], "stored")[0]

    def displayed(self, text: str, placement: Placement) -> str:
        """While it is the newest message."""
        if placement is Placement.AI:
            # First, or an MVU card's scripts would dress its bookkeeping up as a panel.
            text = without_updates(text)
        return self._rewriter.rewrite([Passage(text, placement, 0)], "display")[0]

    def stored_input(self, text: str, *, macros: bool = True) -> str:
        text = self.stored(text, Placement.USER)
        return expanded_input(text, self.scope) if macros else text

    def stored_inputs(self, inputs: Sequence[Input], *, macros: bool) -> list[Input]:
        texts = (self.stored_input(said.text, macros=macros) for said in inputs)
        return [
            replace(said, stored=None if text == said.text else text)
            for said, text in zip(inputs, texts, strict=True)
        ]

    def stored_reply(self, text: str, so_far: str, postfix: str) -> str:
        """`so_far` is the reply that this text continues."""
        if so_far:
            text = so_far + ("" if so_far.endswith(" ") else postfix) + text
        text = _SPACE_AT_LINE_END.sub("", self.stored(text, Placement.AI)).strip()
        return re.sub(rf"\A{label([self.scope.char])}\s*", "", text)

    def stored_reasoning(self, text: str) -> str:
        return self.stored(text, Placement.REASONING).strip()

    def sent(self, chat: Sequence[Said], *, continuing: bool = False) -> Sequence[Said]:
        """The newest message is at depth 0, unless it is being continued."""
        if not any(self._rewriter.affects(place, "prompt") for place in _PLACEMENTS.values()):
            return chat
        newest = len(chat) - 1 - continuing
        passages = [
            Passage(said.text, _PLACEMENTS.get(said.role, Placement.AI), newest - position)
            for position, said in enumerate(chat)
        ]
        texts = self._rewriter.rewrite(passages, "prompt")
        return [
            said if text == said.text else said._replace(text=text)
            for said, text in zip(chat, texts, strict=True)
        ]

    def sent_turns(
        self, history: Sequence[Turn], inputs: Sequence[Input]
    ) -> tuple[list[Turn], list[Input]]:
        """For our own prompt: the same turns and inputs, with the text that is to be sent."""
        chat = []
        for turn in history:
            chat += [Said("user", said.name, said.written) for said in turn.inputs]
            chat += [Said("assistant", part.speaker, part.written) for part in turn.reply.parts]
        chat += [Said("user", said.name, said.written) for said in inputs]
        texts = (said.text for said in self.sent(chat))
        turns = []
        for turn in history:
            played = tuple(replace(said, text=next(texts)) for said in turn.inputs)
            parts = tuple(
                replace(part, text=split_options(without_updates(next(texts)))[0].strip())
                for part in turn.reply.parts
            )
            turns.append(Turn(turn.node, played, replace(turn.reply, parts=parts)))
        return turns, [replace(said, text=next(texts)) for said in inputs]

    def sent_lore(self, fired: Sequence[Fired]) -> list[str]:
        passages = [
            Passage(
                one.content, Placement.LORE, one.depth if one.position is Position.IN_CHAT else None
            )
            for one in fired
        ]
        return self._rewriter.rewrite(passages, "prompt")


def expanded_input(text: str, scope: Scope) -> str:
    """Any player can type a macro, and one huge message would crowd all before it out."""
    return scope.expand(text)[: len(text) + MAX_ADDED_TO_INPUT]


def card_scope(card: Card, *, user: str, persona: str = "", note: str = "") -> Scope:
    names = (*CARD_FIELDS, "character_version")
    fields = {name: getattr(card, name) for name in names if name != "persona"}
    fields |= {"persona": persona.strip(), "first_message": next(iter(card.greetings), "")}
    fields |= {f"first_message_{n}": text for n, text in enumerate(card.greetings) if n}
    return Scope(char=card.speaker, user=user, fields=fields | {"authors_note": note})
