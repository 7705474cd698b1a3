"""The lead calls of one reply: one for each speaker, shown as one draft."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from engine import metrics
from engine.budgets.pace import acting
from engine.cards.picture import narrator_picture
from engine.errors import PlayError
from engine.locales import sentences, tr
from engine.lore.sandbox import here_if_quick
from engine.models.calls import Occasion
from engine.models.fallback import SmallerModel
from engine.models.request import Completion, ModelError
from engine.models.rounds import MAX_ROUNDS
from engine.play.agency import guard_for
from engine.play.core import Core
from engine.play.finishing import Finished, NothingLeft, Stopped, finished
from engine.play.frame import CardTooBig
from engine.play.host_warnings import warn_of_context, warn_of_tools, warn_of_turn
from engine.play.inspection import keep_prompt
from engine.play.prepare import prepare
from engine.play.room.lead import Lead
from engine.play.sitting import variables_of
from engine.play.stage import Draft, Spoken
from engine.play.staging import Staged
from engine.play.table.voices import voices_for, with_part
from engine.play.take import Prepared, Take
from engine.prompt.compose import InputTooLong
from engine.prompt.macros import is_quick
from engine.story import branches, outbox
from engine.story.as_seen import PREFIXES, prefixes_after
from engine.story.branches import Branch
from engine.story.ids import PlayerId
from engine.story.inputs import Input
from engine.story.own_values import after_call
from engine.story.turns import Reply
from engine.tavern.fitting import PresetTooBig

# Our count of tokens is an estimate. If the provider still finds a prompt too long, it is sent
# again within these shares of the context.
_CONTEXT_SHARES = (0.7, 0.45)
# The agency filter reads so many in a few milliseconds.
_QUICK_REPLY_CHARS = 1_500

_Answered = tuple[Prepared, list[Finished]]


class ToolsRefused(Exception):
    def __init__(self, model: str) -> None:
        self.model = model


class Discarded(Exception):
    """A player cut the reply off, and wants none of it."""


@dataclass(frozen=True, slots=True)
class Written:
    prepared: Prepared
    """For its last call."""
    takes: Sequence[tuple[Reply, Sequence[Mapping[str, Any]]]]
    """Each with the model's own messages. A preset may ask for several at once."""
    revisions: Mapping[str, int]
    carries: Mapping[str, Any]
    earlier: Sequence[Prepared] = ()
    """For the calls before the last."""


class Writer:
    """Its draft is on the stage from the first call until it is closed."""

    def __init__(self, core: Core, branch: Branch) -> None:
        self._core, self._branch = core, branch
        self._draft: Draft | None = None
        self._staged: Staged | None = None
        self._began = time.monotonic()
        self._leads: list[Lead] = []
        """The attempts at the part that is being written, which share its rounds."""

    async def write(self, take: Take) -> Written:
        with acting(_payers(take, take.inputs)):
            return await self._write(take)

    async def _write(self, take: Take) -> Written:
        voices = await voices_for(self._core, take)
        take, written = voices.first(take), None
        while True:
            try:
                prepared, answers = await self._part(take)
            except PlayError as error:
                if written is None:
                    raise
                await self._say_who_failed(take, error)
                return written
            assert self._draft is not None
            if written is None:
                first_words_at = self._draft.first_words_at or time.monotonic()
                metrics.first_text.observe(first_words_at - self._began)
            written = _joined(written, take, prepared, answers)
            reply = written.takes[0][0]
            ends = reply.finish == "stopped" or any(lead.asked for lead in self._leads[-1:])
            if ends or not (after := voices.after(take, reply)):
                return written
            take = replace(after, inputs=prepared.inputs, handed_on=_values_after(take, prepared))

    def check_wanted(self) -> None:
        if self._draft and self._draft.discarded:
            raise Discarded

    async def close(self, *, at_once: bool = False) -> None:
        if self._staged:
            await self._staged.end(at_once=at_once)

    async def _part(self, take: Take) -> _Answered:
        self._leads = []
        try:
            return await self._with_tools(take)
        except NothingLeft:
            return await self._with_tools(replace(take, again=True))
        finally:
            self.check_wanted()

    async def _with_tools(self, take: Take) -> _Answered:
        """Tools are an option, never a need: a reply that they stand in the way of goes without."""
        core = self._core
        if not core.config.tools:
            return await self._within_context(take)
        try:
            return await self._within_context(replace(take, with_tools=True))
        except (CardTooBig, PresetTooBig, InputTooLong):
            why = tr("the context has no room for them")
        except ToolsRefused as refusal:
            core.toolless.add(refusal.model)
            why = tr("its provider does not accept them")
        answered = await self._within_context(take)
        await warn_of_tools(core, self._branch, why)
        return answered

    async def _within_context(self, take: Take) -> _Answered:
        core, branch = self._core, self._branch
        first = await prepare(core, branch, take)
        if not isinstance(refusal := await self._call(take, first), ModelError):
            return refusal
        # A preset may claim a context of millions, so it is what was sent that is cut down.
        sent_tokens = first.prompt.tokens + first.request.max_tokens
        whole_tokens = sent_tokens if first.sitting.kit.exact else first.context_tokens
        shares: Sequence[float] = _CONTEXT_SHARES
        if isinstance(refusal, SmallerModel):
            whole_tokens, shares = refusal.context_tokens, (0.9, *shares)
        for share in shares:
            try:
                less = await prepare(core, branch, take, context_tokens=int(whole_tokens * share))
            except PlayError:
                break
            if not isinstance(answers := await self._call(take, less), ModelError):
                if first.sitting.kit.exact and not isinstance(refusal, SmallerModel):
                    await warn_of_context(core, branch, less)
                return answers
        raise refusal

    async def _call(self, take: Take, prepared: Prepared) -> _Answered | ModelError:
        """Returns the refusal if the provider finds the prompt too long."""
        core, branch, request = self._core, self._branch, prepared.request
        draft = await self._draft_for(take, prepared)
        player_id = take.asked_by or (prepared.inputs[-1].player_id if prepared.inputs else None)
        quotes = [said.id for said in prepared.inputs]
        server_id = prepared.sitting.chat.server_id
        payers = _payers(take, prepared.inputs)
        occasion = Occasion(
            take.origin, server_id, branch.chat_id, player_id, quotes, shared_by=payers
        )
        try:
            if prepared.functions:
                rounds = MAX_ROUNDS - sum(one.calls_made for one in self._leads)
                self._leads.append(lead := Lead(core, branch, take, prepared, draft))
                prepared, answer = await lead.write(occasion, rounds=rounds)
            else:
                answer = await core.models.call(
                    request,
                    occasion,
                    on_text=draft.add if request.streams else None,
                    on_restart=draft.restart,
                    halt=draft.halt,
                )
            self.check_wanted()
            finishing = partial(_answers, take, prepared, draft, answer)
            answers = await here_if_quick(_is_quick(prepared, answer), finishing)
        except PlayError as error:
            async with core.db.write() as tx:
                await keep_prompt(tx, branch.id, prepared)
            if isinstance(error, ModelError) and error.kind == "context":
                return error
            if isinstance(error, ModelError) and error.kind == "no_tools" and prepared.functions:
                raise ToolsRefused(request.model) from error
            raise
        await warn_of_turn(core, branch, prepared, answer)
        return prepared, answers

    async def _draft_for(self, take: Take, prepared: Prepared) -> Draft:
        sitting = prepared.sitting
        voice: dict[str, Any] = {
            "speaker": sitting.card.speaker,
            "picture": sitting.picture,
            "guard": guard_for(take, prepared),
            "others": take.others,
            "earlier": await self._earlier(take),
            "buffered": prepared.forms.rewrites_replies,
        }
        if self._draft:
            if not self._draft.pass_to(**voice):
                raise Stopped
            return self._draft
        owners = {said.player_id for said in prepared.inputs} | {take.asked_by}
        draft = Draft(
            **voice,
            owners=frozenset(owner for owner in owners if owner),
            replaces=take.replaces.node.id if take.replaces else None,
            so_far=take.so_far,
            adventure=sitting.settings.style == "adventure",
            for_browser=sitting.kit.exact is not None,
        )
        self._draft, self._staged = draft, await Staged.begin(self._core, self._branch, draft)
        return draft

    async def _earlier(self, take: Take) -> list[Spoken]:
        if not (take.begun and take.company):
            return []
        spoken = []
        async with self._core.db.read() as tx:
            for part in take.begun.parts:
                stored = (member := take.company.member(part.card_id)) and member.stored
                picture = await self._core.cards.face(tx, stored) if stored else narrator_picture()
                spoken.append(Spoken(part.speaker, picture, part.text))
        return spoken

    async def _say_who_failed(self, take: Take, error: PlayError) -> None:
        """What the others have said is kept."""
        if isinstance(error, Stopped) or not take.speaker:
            return
        async with self._core.db.write() as tx:
            if await branches.get_branch(tx, self._branch.id):
                text = sentences(
                    tr("{name} could not answer.", name=take.speaker.name), error.message
                )
                depth = take.parent.depth + 1
                await outbox.announce(tx, self._branch.id, "warning", text, after_depth=depth)


def _is_quick(prepared: Prepared, answer: Completion) -> bool:
    plain = not (prepared.forms.has_scripts or prepared.sitting.kit.exact or answer.calls)
    text = prepared.so_far + answer.text
    return plain and len(text) <= _QUICK_REPLY_CHARS and is_quick(text)


def _answers(take: Take, prepared: Prepared, draft: Draft, answer: Completion) -> list[Finished]:
    """A preset may ask for several at once. The others are a swipe away, if one voice has all."""
    answers = [finished(take, prepared, draft, answer)]
    for other in () if take.company else answer.others:
        with suppress(NothingLeft):
            answers.append(finished(take, prepared, draft, other))
    return answers


def _payers(take: Take, inputs: Sequence[Input]) -> list[PlayerId]:
    """Whoever asked for this take, or else all whose turn it is."""
    return [take.asked_by] if take.asked_by else [said.player_id for said in inputs]


def _joined(
    before: Written | None, take: Take, prepared: Prepared, answers: Sequence[Finished]
) -> Written:
    carries = {**prepared.carries, **variables_of(prepared.forms.scope)}
    if not take.company:
        alone = [(one.reply, [one.message]) for one in answers]
        return Written(prepared, alone, prepared.revisions, carries)
    reply = with_part(take, answers[0].reply, reopened=prepared.prompt.reopened)
    messages = before.takes[0][1] if before else [{}] * take.position
    earlier = before.carries if before else {}
    for name in earlier.keys() & prepared.carries.keys():
        carries[name] = _merged(earlier[name], carries[name])
    values = _values_after(take, prepared)
    carries |= values | take.company.knowledge_after(take.parent, values)
    carries[PREFIXES] = prefixes_after({PREFIXES: prepared.prefixes}, reply.calls)
    revisions = {**(before.revisions if before else {}), **prepared.revisions}
    takes = [(reply, [*messages, answers[0].message])]
    calls = [*before.earlier, before.prepared] if before else []
    return Written(prepared, takes, revisions, {**earlier, **carries}, calls)


def _values_after(take: Take, prepared: Prepared) -> dict[str, Any]:
    left = {**prepared.carries, **variables_of(prepared.forms.scope)}
    return after_call(prepared.carried, take.viewpoint.gaps, left)


def _merged(earlier: object, later: object) -> object:
    """What two speakers' calls hand on under one name."""
    if isinstance(earlier, Mapping) and isinstance(later, Mapping):
        return {**earlier, **later}
    return max(earlier, later) if isinstance(earlier, int) and isinstance(later, int) else later
