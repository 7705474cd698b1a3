"""Has a model carry out an instruction on a reply. It proposes edits, and code makes them."""

import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import BaseModel, ValidationError

from engine.errors import PlayError
from engine.locales import tr, tr_later
from engine.models.request import Completion, Message, ModelError
from engine.models.shapes import Most, read_json, schema_of
from engine.models.tokens import estimate_tokens
from engine.models.tools import BadCall
from engine.names import name_key, shorten
from engine.prompt.agency import label
from engine.prompt.clean import split_options
from engine.prompt.panel_finding import find_panels
from engine.search.terms import terms
from engine.writing.revising.briefing import correction, opening
from engine.writing.revising.scope import is_of_the_whole, is_translation
from engine.writing.revising.stored import with_options
from engine.writing.revising.wording import Overstepped, Voice, Wording, prose_of

TRIES = 2
MOST_EDITS = 12
_SPARE_TOKENS = 400
# A rewriting outside these multiples of the original's length is of something else.
_LEAST_SHARE, _MOST_SHARE = 0.1, 4
_MARKS = ' .!。*"“”'
_REPLY_TAG = re.compile(r"</?reply>", re.IGNORECASE)
_PREAMBLE = re.compile(
    r"\A(?:sure|certainly|here(?:['’]s| is)|好的|以下是)[^\n]{0,100}[:：]\n", re.I
)
_REFUSAL = re.compile(
    r"(?:(?:I['’]m |I am )?sorry,? (?:but )?)?I (?:can['’]?t|cannot|won['’]t) (?:help|assist|do)"
    r"|As an AI|(?:很?抱歉|对不起)[，,]?我?(?:无法|不能)",
    re.IGNORECASE,
)

Ask = Callable[[Sequence[Message], int, Mapping[str, Any] | None], Awaitable[Completion]]
"""One call, given its messages, the tokens that its answer may need, and any schema."""


class Edit(BaseModel):
    old: Annotated[str, Most(1000)]
    new: Annotated[str, Most(1500)]
    everywhere: bool = False


class _Answer(BaseModel):
    edits: Annotated[list[Edit], Most(MOST_EDITS)] = []
    rewrite: bool = False


@dataclass(frozen=True, slots=True)
class Revision:
    wording: Wording
    edits: Sequence[Edit] = ()
    """None, if the whole was rewritten."""
    missed: int = 0
    """Edits that could not be made."""
    kept: Sequence[str] = ()
    """What a rewriting left as it was, of "status panel" and "options"."""


class NothingChanged(PlayError):
    def __init__(self, fault: BadCall | None) -> None:
        why = tr("The model made no change that could be used, so the reply is as it was.")
        if isinstance(fault, Overstepped):
            why = tr("The model's change spoke or acted for a player, so the reply is as it was.")
        super().__init__(
            why,
            remedy=tr("Name the words to change, or change them yourself with `/play edit`."),
        )


@dataclass(frozen=True, slots=True)
class Reviser:
    ask: Ask
    voices: Sequence[Voice]
    background: str
    """Who speaks, what led to the reply, and the content rule."""

    async def revised(self, wording: Wording, instruction: str) -> Revision:
        """Raises `NothingChanged`."""
        if not is_of_the_whole(instruction) and (made := await self._edited(wording, instruction)):
            return made
        new = wording
        for position in range(len(wording.texts)):
            before, new = new, await self._rewritten(new, position, instruction)
            if is_translation(instruction):
                with suppress(BadCall, ModelError):
                    new = await self._with_the_rest(before, new, position, instruction)
        if new == wording:
            raise NothingChanged(None)
        pairs = zip(wording.texts, new.texts, strict=True)
        kept = {
            tr_later("status panel"): any(
                _panels(old) and _panels(old) == _panels(text) for old, text in pairs
            ),
            tr_later("options"): wording.options and wording.options == new.options,
        }
        return Revision(new, kept=[name for name, is_kept in kept.items() if is_kept])

    async def _edited(self, wording: Wording, instruction: str) -> Revision | None:
        """None if the model finds that the whole must be rewritten."""
        named = len(self.voices) > 1
        parts = zip(self.voices, wording.texts, strict=True)
        whole = "\n\n".join(f"[{voice.speaker}]\n" * named + text for voice, text in parts)
        whole = with_options(whole, wording.options)
        messages = opening("edit", self.background, whole, instruction)
        best, faults = None, list[BadCall]()
        for _ in range(TRIES):
            tokens = estimate_tokens(whole) + _SPARE_TOKENS
            answer = await self.ask(messages, tokens, schema_of(_Answer))
            asked = _read(answer)
            if asked.rewrite and not asked.edits:
                return None
            made, faults = self._applied(wording, asked.edits, instruction)
            if made.wording != wording:
                if not faults:
                    return made
                best = made
            messages = [*messages, *correction("edit", answer.text, faults)]
        if best is None:
            raise NothingChanged(next(iter(faults), None))
        return best

    def _applied(
        self, wording: Wording, edits: Sequence[Edit], instruction: str
    ) -> tuple[Revision, list[BadCall]]:
        made, faults, now = list[Edit](), list[BadCall](), wording
        for asked in edits[:MOST_EDITS]:
            old, words = wording.narrowed(asked.old, asked.new, instruction)
            # Narrowed, it is of one whole word, which may also be a part of others.
            edit = Edit(old=old, new=words, everywhere=asked.everywhere or old != asked.old)
            if edit.old == edit.new or edit in made:
                continue
            try:
                _check_is_story(edit.new, edit.old, instruction)
                new = now.edited(edit.old, edit.new, everywhere=edit.everywhere)
                new.check_against(now, self.voices)
            except Overstepped as fault:
                faults.insert(0, fault)
            except BadCall as fault:
                faults.append(BadCall(f"{shorten(edit.old, 60)!r}: {fault}"))
            else:
                made, now = [*made, edit] if new != now else made, new
        return Revision(now, made, len(faults) + len(edits[MOST_EDITS:])), faults

    async def _rewritten(self, wording: Wording, position: int, instruction: str) -> Wording:
        """One part, and with the last the options."""
        voice, old = self.voices[position], wording.texts[position]
        offered = wording.options if position == len(self.voices) - 1 else ()
        whole, fault = with_options(old, offered), None
        messages = opening("rewrite", self.background, whole, instruction)
        for _ in range(TRIES):
            answer = await self.ask(messages, 2 * estimate_tokens(whole) + _SPARE_TOKENS, None)
            written = _REPLY_TAG.sub("", _PREAMBLE.sub("", answer.text.strip())).strip()
            text = re.sub(rf"\A{label([voice.speaker])}", "", prose_of(written)).strip()
            text = _with_panels_of(old, text)
            texts = (*wording.texts[:position], text, *wording.texts[position + 1 :])
            options = split_options(written)[1]
            new = Wording(texts, options) if offered and options else replace(wording, texts=texts)
            try:
                _check_is_rewriting(answer, text, old)
                _check_is_story(text, old, instruction)
                new.check_against(wording, self.voices)
                # One of several parts may be as it should be already.
                if new == wording and len(self.voices) == 1:
                    raise BadCall("That changes nothing.")
            except BadCall as found:
                fault, messages = found, [*messages, *correction("rewrite", answer.text, [found])]
            else:
                return new
        raise NothingChanged(fault)

    async def _with_the_rest(
        self, old: Wording, new: Wording, position: int, instruction: str
    ) -> Wording:
        """Asks apart for the panels and options that a translation has passed over."""
        text = new.texts[position]
        panels = _panels(text) if _panels(text) == _panels(old.texts[position]) else []
        is_last = position == len(self.voices) - 1
        offered = new.options if is_last and new.options == old.options else ()
        if not (panels or offered):
            return new
        rest = with_options("\n\n".join(panels), offered).strip()
        messages = opening("rewrite", self.background, rest, instruction)
        answer = await self.ask(messages, 2 * estimate_tokens(rest) + _SPARE_TOKENS, None)
        _check_is_rewriting(answer, answer.text, rest)
        written = _REPLY_TAG.sub("", answer.text)
        if len(translated := _panels(prose_of(written))) == len(panels):
            for before, after in zip(panels, translated, strict=True):
                text = text.replace(before, after, 1)
        options = split_options(written)[1]
        texts = (*new.texts[:position], text, *new.texts[position + 1 :])
        whole = Wording(texts, options if offered and len(options) == len(offered) else new.options)
        whole.check_against(new, self.voices)
        return whole


def _read(answer: Completion) -> _Answer:
    """The last edit of an answer that was cut off may have only half of its new words."""
    given = read_json(answer.text)
    if isinstance(given, list) or (isinstance(given, dict) and "old" in given):
        given = {"edits": given if isinstance(given, list) else [given]}
    if isinstance(given, dict) and isinstance(given.get("edits"), list) and answer.finish != "stop":
        given = {"edits": given["edits"][:-1]}
    try:
        return _Answer.model_validate(given)
    except ValidationError:
        return _Answer()


def _with_panels_of(old: str, text: str) -> str:
    """A model that rewrites the prose often leaves the status blocks out."""
    if not text or find_panels(text):
        return text
    return "\n\n".join([text, *_panels(old)])


def _panels(text: str) -> list[str]:
    return [text[one.start : one.end].strip() for one in find_panels(text)]


def _check_is_story(new: str, old: str, instruction: str) -> None:
    """An instruction may be the very words that are wanted, if they mostly were there before."""
    asked, had = set(terms(instruction)), set(terms(old))
    copied = name_key(new).strip(_MARKS) == name_key(instruction).strip(_MARKS)
    if copied and len(asked) > 1 and len(had & asked) < len(had) / 2:
        raise BadCall("Carry the instruction out. Do not copy it into the story.")
    if _REFUSAL.match(new) and not _REFUSAL.match(old):
        raise BadCall("Write only the story's words.")


def _check_is_rewriting(answer: Completion, text: str, old: str) -> None:
    tokens, before = estimate_tokens(text), estimate_tokens(old)
    if answer.finish != "stop" or tokens > before * _MOST_SHARE + _SPARE_TOKENS // 2:
        raise BadCall("That is too long.")
    if tokens < before * _LEAST_SHARE:
        raise BadCall("That leaves too much out.")
