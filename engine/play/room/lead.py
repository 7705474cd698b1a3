"""The lead at work on one speaker's part, with its tools. It ends with one answer, as if plain."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from engine.errors import PlayError
from engine.locales import tr
from engine.models.calls import Occasion
from engine.models.request import Completion, Finish, ModelError, Round, ToolCall
from engine.models.rounds import Ceiling, insisting, round_tokens, work
from engine.models.tokens import estimate_tokens
from engine.models.tools import Result, named, run_call
from engine.play.core import Core
from engine.play.prepare import prepare
from engine.play.room.lead_revising import Revised
from engine.play.room.lead_stream import Stream
from engine.play.stage import Draft
from engine.play.take import Prepared, Take
from engine.prompt.offers import Offer
from engine.story.branches import Branch
from engine.tavern.chat_writer import reasoning_of
from engine.writing.tools import drafting
from engine.writing.tools.desk import PREAMBLE_LENGTH, Desk, Stacks

# Rounds may take this share of the context that the card leaves. The story keeps the rest.
_ROUNDS_SHARE = 0.5
_MOST_RESULT_TOKENS, _LEAST_RESULT_TOKENS = 900, 80
_STORY_MARK = re.compile(r'[*"“「<`]')
_CUT_OFF = Result("Error: this call was cut off. Write less in one message.", failed=True)
_REPEATED = Result("Error: you have just made this call.", failed=True)
_NOT_SEALED = "Not sent yet. Read these results, change the draft if they call for it, and seal."
_NOT_REVISED = "None of the changes to your last reply was made. Make them all again."


class NeverWrote(PlayError):
    def __init__(self) -> None:
        super().__init__(
            tr("The model used up its tools' limits without writing a reply."),
            remedy=tr("Try again."),
        )


class Lead:
    def __init__(
        self, core: Core, branch: Branch, take: Take, prepared: Prepared, draft: Draft
    ) -> None:
        assert prepared.moment is not None
        self._core, self._branch, self._take, self._draft = core, branch, take, draft
        self._prepared, self._functions = prepared, prepared.functions
        features = core.features
        stacks = Stacks(core.db, features.shelves, features.indexer, features.canons)
        self._desk = Desk(stacks, prepared.moment, _MOST_RESULT_TOKENS)
        self._desk.speaker = draft.speaker
        self._desk.oversteps = lambda text: draft.cleaned(text, complete=True).overran
        self._room_tokens = int(prepared.moment.spare_tokens * _ROUNDS_SHARE)
        self._stream = Stream(draft, self._desk, self._functions)
        self._answers: list[Completion] = []
        self._trace: list[tuple[str, str]] = []
        self._used_tokens = 0
        self._finish: Finish = "stop"
        self._insisted = self._held_back = False
        self.calls_made = 0

    @property
    def asked(self) -> bool:
        """Whether it has put a decision to the players, after which no one else speaks."""
        return bool(self._desk.options)

    async def write(self, occasion: Occasion, *, rounds: int) -> tuple[Prepared, Completion]:
        """The request as it was last prepared, with all that the tools want kept."""
        self._occasion, config, desk = occasion, self._core.config, self._desk
        ceiling = Ceiling(config.tool_seconds, config.tool_tokens, self._room_tokens, rounds)
        try:
            await work(self, ceiling)
        except ModelError:
            # What players have been reading is kept, and they can have it continued.
            if not desk.has_reply:
                raise
            self._finish = "cut"
        finally:
            self._draft.say_doing("")
        if desk.revision:
            raise Revised(desk.revision, desk)
        prepared, offer = self._prepared, Offer(keep=desk.keep)
        reasons = [*prepared.reasons, *self._trace]
        return replace(prepared, offers=[*prepared.offers, offer], reasons=reasons), self._whole()

    async def ask(self, rounds: Sequence[Round], *, may_call: bool) -> Completion:
        await self._make_room(rounds)
        self._insisted = bool(rounds) and not may_call
        try:
            return await self._call(rounds, may_call=may_call)
        except ModelError as error:
            if error.kind != "empty" or not rounds or not (self._desk.text or may_call):
                raise
        if self._desk.text:  # It had no more to say.
            return replace(rounds[-1].answer, text="", calls=(), message={}, finish="stop")
        self._insisted = True
        return await self._call(insisting(rounds), may_call=False)

    async def carry_out(self, answer: Completion) -> Sequence[str] | None:
        desk = self._desk
        self._answers.append(answer)
        is_whole = (self._insisted or self._held_back) and not answer.calls
        desk.hear("" if self._is_preamble(answer) else answer.text, is_whole=is_whole)
        if not answer.calls or self._presets_own(answer.calls):
            await self._run([one for one in answer.calls if not self._presets_own([one])], answer)
            self._finish = "stop" if desk.draft and answer.finish != "stopped" else answer.finish
            return None
        before, rolls = desk.draft, desk.rolls
        results = await self._run(answer.calls, answer)
        broken_off = answer.finish != "stop" and desk.draft != before
        if broken_off or answer.finish == "stopped" or self._draft.halt.is_set():
            self._finish = "stopped" if answer.finish == "stop" else answer.finish
            return None
        texts = self._unsealed(results, rolled=desk.rolls > rolls)
        self._stream.settle()
        if desk.sealed or desk.revision:
            return None
        if self._insisted and not desk.has_reply:
            raise NeverWrote
        return None if self._insisted else texts

    async def _call(self, rounds: Sequence[Round], *, may_call: bool) -> Completion:
        request = replace(self._prepared.request, rounds=tuple(rounds), may_call=may_call)
        stream = self._stream
        stream.restart()
        self.calls_made += 1
        return await self._core.models.call(
            request,
            self._occasion,
            on_text=stream.add_text if request.streams else None,
            on_call=stream.add_call if request.streams else None,
            on_restart=stream.restart,
            halt=self._draft.halt,
        )

    async def _make_room(self, rounds: Sequence[Round]) -> None:
        """No room is set aside for rounds, which most turns never have: a full prompt is compacted
        when they come."""
        prepared = self._prepared
        self._used_tokens = round_tokens(rounds)
        taken = prepared.prompt.tokens + prepared.request.max_tokens + prepared.tool_tokens
        if rounds and taken + self._used_tokens > prepared.context_tokens:
            take = replace(self._take, reserved_tokens=max(self._room_tokens, self._used_tokens))
            # If nothing can give way, the provider has the last word on what fits.
            with suppress(PlayError):
                self._prepared = await prepare(
                    self._core, self._branch, take, context_tokens=prepared.context_tokens
                )

    async def _run(self, calls: Sequence[ToolCall], answer: Completion) -> list[Result]:
        desk, results = self._desk, list[Result]()
        for position, call in enumerate(calls):
            found = named(self._functions, call.name)
            left = self._room_tokens - self._used_tokens
            desk.result_tokens = max(min(_MOST_RESULT_TOKENS, left // 2), _LEAST_RESULT_TOKENS)
            if answer.finish != "stop" and call in calls[:position]:
                result = _REPEATED
            elif self._is_whole(position, answer):
                self._draft.say_doing(found.doing if found else "")
                result = await run_call(self._functions, desk, call)
            else:
                desk.draft, result = drafting.so_far(desk, [call]), _CUT_OFF
            self._used_tokens += estimate_tokens(call.arguments + result.text)
            name = found.tool.name if found else "an unknown tool"
            outcome = "refused" if result.failed else "done"
            self._trace.append((f"Round {len(self._answers)}, {name}", outcome))
            results.append(result)
        return results

    def _is_whole(self, position: int, answer: Completion) -> bool:
        """Of a call that is not, or that a player has stopped, only the writing counts."""
        by_player = answer.finish == "stopped" and not self._draft.overran
        return answer.finish == "stop" or (position < len(answer.calls) - 1 and not by_player)

    def _is_preamble(self, answer: Completion) -> bool:
        """A few plain words before a look-up announce it, however they are put."""
        called = [named(self._functions, call.name) for call in answer.calls]
        looks = bool(called) and all(one and one.looks_up for one in called)
        return looks and len(answer.text) <= PREAMBLE_LENGTH and not _STORY_MARK.search(answer.text)

    def _unsealed(self, results: Sequence[Result], *, rolled: bool) -> list[str]:
        """Nothing is sent empty, or written without knowing of an error or how the dice fell."""
        desk, texts = self._desk, [one.text for one in results]
        spoiled = rolled or any(one.failed for one in results)
        if spoiled and (desk.sealed or desk.revision):
            texts[-1] += f"\n{_NOT_REVISED if desk.revision else _NOT_SEALED}"
            desk.sealed, desk.revision, self._held_back = False, None, True
        elif desk.sealed and not (desk.text or desk.question or desk.revision):
            texts[-1] += "\nError: there is no reply to send yet. Call draft_write."
            desk.sealed = False
        return [text.strip() for text in texts]

    def _presets_own(self, calls: Sequence[ToolCall]) -> tuple[ToolCall, ...]:
        """Calls to a preset's tools hold its prose, and end the turn as they do without ours."""
        declared = {tool.name for tool in self._prepared.protocols.tools}
        return tuple(call for call in calls if call.name in declared)

    def _whole(self) -> Completion:
        *earlier, last = self._answers
        if not earlier and self._presets_own(last.calls) == last.calls:
            return last
        text = self._desk.reply()
        thoughts = "\n\n".join(filter(None, (reasoning_of(one.message) for one in self._answers)))
        message = {"role": "assistant", "content": text}
        return replace(
            last,
            text=text,
            finish=self._finish,
            calls=self._presets_own(last.calls),
            message={
                **message,
                **({"reasoning_content": thoughts} if thoughts else {}),
                "rounds": [one.message for one in self._answers],
            },
            others=(),
        )
