"""Gathers what a reply needs from the database and the features, and composes its prompt."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from engine.adventure.drafts import DraftSummary
from engine.lore.sandbox import here_if_quick, in_pattern_thread
from engine.memory.summaries import WANTED
from engine.memory.summary_source import SummarySource
from engine.models.request import Request
from engine.models.tools import declared_tokens
from engine.names import counted
from engine.play.core import Core
from engine.play.frame import Frame, frame_for, is_quick_to_frame
from engine.play.offering import offers_of
from engine.play.preset_prompt import gather, prepare_with_preset
from engine.play.room.lead_offer import functions_for
from engine.play.sitting import Sitting, sitting_for
from engine.play.take import Prepared, Take
from engine.prompt.budget import tail
from engine.prompt.compose import Brief, Prompt, affordable, compose, reopen, wanted_summary
from engine.prompt.offers import SCANNED_MESSAGES, Moment, Offer, texts_of
from engine.prompt.templates import render
from engine.prompt.transcript import as_text
from engine.story import as_seen, chats, turns
from engine.story.branches import Branch
from engine.story.carried import carried_at
from engine.story.inputs import Input, current_inputs
from engine.story.own_values import values_known
from engine.story.settings import Settings, settings_for
from engine.story.turns import Prefix, Section, Turn
from engine.tavern.options import AuthorNote

__all__ = ["Prepared", "Take", "prepare"]

_REPLIES_COMPARED = 20
# An author's note is said again this often at most, since each copy stays in the prompt.
_TURNS_A_NOTE = 5


async def prepare(
    core: Core, branch: Branch, take: Take, *, context_tokens: int | None = None
) -> Prepared:
    """`context_tokens` is given when the provider has found the usual size too much."""
    async with core.db.read() as tx:
        chat = await chats.get_chat(tx, branch.chat_id)
        settings = await settings_for(tx, chat.server_id, chat)
        sitting = await sitting_for(
            core, tx, chat, settings, age_restricted=branch.age_restricted, speaker=take.speaker
        )
        # A second try may follow an edit or a deletion.
        if not take.whispered:
            take = replace(take, inputs=await current_inputs(tx, take.inputs))
        # A continuation keeps the reply's text, and so what that has set.
        continued = take.replaces.node if take.replaces and take.so_far else None
        whole = {**await carried_at(tx, continued or take.parent), **take.handed_on}
        carried = whole | values_known(whole, take.viewpoint.gaps)
        if preset := sitting.kit.exact:
            gathered = await gather(core, tx, branch, take, sitting, preset, context_tokens)
        elif chat.ensemble:
            before = await carried_at(tx, take.parent) if continued else carried
            prefixes = as_seen.prefixes_after(before, take.begun.calls if take.begun else ())
            carried[as_seen.PREFIXES] = prefixes
            prefix, history = await as_seen.read_prefix(tx, take.parent, take.viewpoint, carried)
        else:
            prefix, history = await turns.read_prefix(tx, take.parent)
    if preset:
        prepared = await prepare_with_preset(core, branch, take, sitting, gathered, carried)
    else:
        size = context_tokens or core.config.context_tokens
        prepared = await _composed(core, branch, take, sitting, prefix, history, carried, size)
    return replace(prepared, carried=whole)


async def _composed(
    core: Core,
    branch: Branch,
    take: Take,
    sitting: Sitting,
    prefix: Prefix,
    history: Sequence[Turn],
    carried: Mapping[str, Any],
    context_tokens: int,
) -> Prepared:
    settings, depth = sitting.settings, take.parent.depth + 1
    scope = sitting.scope(carried, seed=sitting.seed)
    forms = sitting.forms(scope)
    functions = functions_for(core, take, sitting)
    tools = [one.tool for one in functions]
    framing = partial(frame_for, core, sitting, scope, context_tokens=context_tokens, tools=tools)
    frame = await here_if_quick(is_quick_to_frame(sitting), framing)
    earlier = [part.text for turn in history[-_REPLIES_COMPARED:] for part in turn.reply.parts]
    draft = await _draft(core, branch, take, settings)
    if draft and (history := draft.ending(history)):
        prefix = Prefix(history[0].node.depth, depth)
    sent = inputs = take.inputs_that_fit(frame.spare_tokens // 2)
    if forms.has_scripts:
        if not (take.replaces or take.begun):
            inputs = await in_pattern_thread(forms.stored_inputs, inputs, macros=False)
        history, sent = await in_pattern_thread(forms.sent_turns, history, inputs)
    so_far = take.written_so_far if forms.has_scripts else take.so_far

    begun = _begun(take, sent)
    just_said = [part.text for part in begun.reply.parts] if begun else []
    recent = [*_last_messages(history), *just_said, *(said.text for said in sent)]
    telling = [*history, begun] if begun else history
    moment = Moment(
        sitting.chat,
        take.parent,
        inputs,
        recent,
        frame.spare_tokens,
        frame.expand,
        carried,
        settings=settings,
        history=history,
        trigger=take.generation,
        character=sitting.card.name,
        fields=scope.fields,
        branch=branch,
        card_id=sitting.card_id,
        context_from=prefix.history_from,
        told=[s for t in telling if t.node.depth >= prefix.sections_from for s in t.reply.appended],
        viewpoint=take.viewpoint,
        position=take.position,
        narrates=take.narrates,
        reply_tokens=frame.reply_tokens,
        whispered=take.whispered,
    )
    offers = await offers_of(core, core.features.sources, moment)
    noted = _author_note(sitting.kit.options.note, moment)
    prompt, offers = await _with_memory(
        core,
        moment,
        Brief(
            frame=frame.opening,
            closing=frame.closing,
            offers=[_cards(frame), noted, *offers, _reminders(history, settings, depth)],
            prefix=prefix,
            history=history,
            depth=depth,
            inputs=sent,
            with_options=settings.options != "never",
            room_tokens=frame.room_tokens - take.reserved_tokens,
            tool_tokens=declared_tokens(tools),
            speaker="" if take.as_player else sitting.card.speaker,
            note=take.steer,
            so_far=tail(so_far, budget_tokens=frame.spare_tokens // 2),
            count=await core.models.counter(sitting.model),
            ensemble=sitting.chat.ensemble,
            begun=begun,
        ),
        draft,
    )
    request = Request(
        sitting.model, prompt.messages, frame.reply_tokens, settings.temperature, settings.reasoning
    )
    revisions = {f"card:{sitting.stored.id}": sitting.stored.revision}
    return Prepared(
        sitting=sitting,
        inputs=inputs,
        request=replace(request, tools=tools),
        prompt=prompt,
        context_tokens=context_tokens,
        forms=forms,
        so_far=so_far,
        earlier=earlier,
        reasons=[*(reason for offer in offers for reason in offer.reasons), *frame.reasons],
        revisions=revisions | {key: n for offer in offers for key, n in offer.revisions.items()},
        carries={name: value for offer in offers for name, value in offer.carries.items()},
        offers=offers,
        recent_names=[said.name for turn in history[-_REPLIES_COMPARED:] for said in turn.inputs],
        prefixes=carried.get(as_seen.PREFIXES, {}),
        functions=functions,
        moment=moment,
    )


async def _draft(core: Core, branch: Branch, take: Take, settings: Settings) -> DraftSummary | None:
    if settings.style != "adventure":
        return None
    async with core.db.read() as tx:
        return await core.features.drafts.summary_for(tx, branch, take.parent, take.viewpoint)


def _begun(take: Take, inputs: Sequence[Input]) -> Turn | None:
    """The reply so far, as the turn that it is to be."""
    if not take.begun:
        return None
    parent = take.parent
    node = replace(parent, kind="turn", depth=parent.depth + 1, turn_number=parent.turn_number + 1)
    reply = replace(take.begun, options=())
    return as_seen.as_seen(Turn(node, tuple(inputs), reply), take.viewpoint)


def _cards(frame: Frame) -> Offer:
    """The speaker's own, which takes the place of any that was told before it was changed."""
    now = {section.key: section for section in frame.character}
    return Offer(
        current=frame.character,
        withdrawn=lambda told: told.kind == "character" and now.get(told.key, told) != told,
    )


async def _with_memory(
    core: Core, moment: Moment, brief: Brief, draft: DraftSummary | None
) -> tuple[Prompt, list[Offer]]:
    """The prompt, and all that was offered for it. A compaction changes what must be remembered."""
    usual, sources = brief.offers, core.features.rememberers
    if draft:
        # Its summary takes the place of the day's.
        usual = [*usual, *await offers_of(core, [draft], moment)]
        sources = tuple(one for one in sources if not isinstance(one, SummarySource))
    moment = replace(moment, beside=[*moment.fields.values(), *texts_of(usual)])
    brief = replace(brief, offers=[*usual, *await offers_of(core, sources, moment)])
    prompt = compose(brief)
    if prompt.reopened:
        start = prompt.prefix.history_from
        staying = [turn for turn in brief.history if turn.node.depth >= start]
        moment = replace(moment, history=staying, context_from=start, told=())
        offers = [*usual, *await offers_of(core, sources, moment)]
        brief = replace(brief, offers=offers, history=staying or brief.history[-1:])
        prompt = reopen(brief, whole_history=True)
    offered = Counter(section.kind for offer in brief.offers for section in offer.current)
    unaffordable = offered - Counter(section.kind for section in affordable(brief))
    reasons = [
        (f"{counted(number, 'line')} of {kind}", "left out, to keep room for the story")
        for kind, number in unaffordable.items()
    ]
    own = Offer(reasons=reasons, carries={WANTED: 0 if draft else wanted_summary(brief, prompt)})
    return prompt, [*brief.offers, own]


def _last_messages(history: Sequence[Turn]) -> list[str]:
    messages = [
        text
        for turn in history[-SCANNED_MESSAGES:]
        for text in (*(said.text for said in turn.inputs), turn.reply.text)
        if text
    ]
    return messages[-SCANNED_MESSAGES:]


def _author_note(note: AuthorNote, moment: Moment) -> Offer:
    text = as_text(moment.expand(note.content).strip()) if note.interval > 0 else ""
    key = f"author {(moment.parent.turn_number + 1) // max(note.interval, _TURNS_A_NOTE)}"
    return Offer(
        current=[Section("note", key, text)] if text else [],
        withdrawn=lambda s: s.kind == "note" and s.key.startswith("author ") and s.text != text,
    )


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
