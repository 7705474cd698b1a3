"""The request of a chat that has a preset: SillyTavern's, and then a block of our own."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import accumulate, takewhile
from typing import Any

from engine.lore.sandbox import in_pattern_thread
from engine.lore.shelf import Shelf, scan_settings
from engine.memory.summaries import WANTED
from engine.models.request import Reasoning, Request
from engine.models.tokens import estimate_tokens
from engine.models.tools import Function
from engine.play.core import Core
from engine.play.frame import reply_tokens_for
from engine.play.offering import offers_of
from engine.play.room.lead_offer import functions_for
from engine.play.sitting import Sitting
from engine.play.take import Prepared, Take
from engine.prompt.compose import InputTooLong, Prompt
from engine.prompt.keep_out import keep_out_rule
from engine.prompt.macros import Said
from engine.prompt.offers import SCANNED_MESSAGES, Moment, Offer, displaced_by, texts_of
from engine.prompt.templates import render
from engine.prompt.transcript import as_text, tagged, with_moves
from engine.store.database import Tx
from engine.story import tree
from engine.story.branches import Branch
from engine.story.ids import NodeId
from engine.story.inputs import replay_salt
from engine.story.players import personas_of
from engine.story.settings import Settings
from engine.story.tree import Node
from engine.story.turns import Prefix, Reply
from engine.tavern import fitting
from engine.tavern.fitting import PresetTooBig, Sizes
from engine.tavern.lines import Line
from engine.tavern.preset import Preset
from engine.tavern.request import Materials, build_messages
from engine.tavern.tools import Protocols, declared_tools
from engine.writing.tools.desk import Desk
from engine.writing.tools.offering import guide

# No text is estimated at more characters a token, so this much fills any context.
_CHARS_A_TOKEN = 4
# Scripts may cut old messages down to a summary, and then many more fit.
_SHRINKAGE = 20
_SHORT_INPUT_TOKENS = 50
_MOST_SPARE_TOKENS = 16_000
_MESSAGES_COMPARED = 40
_REMEMBERED_SHARE = 0.25
_NEARLY_FULL = 0.85
# What our own prompt starts from if the preset is taken away.
_NODES_HANDED_BACK = 60


@dataclass(frozen=True, slots=True)
class Gathered:
    preset: Preset
    sizes: Sizes
    line: Line
    shelf: Shelf
    persona: str


def sizes_for(core: Core, sitting: Sitting, preset: Preset, limit: int | None = None) -> Sizes:
    settings = sitting.settings
    chosen = "length" in settings.model_fields_set or settings.style == "adventure"
    reply_tokens = reply_tokens_for(settings) if chosen else fitting.REPLY_TOKENS
    reply_tokens += core.models.provider.reasoning_allowance(sitting.model, _reasoning(settings))
    sizes = fitting.sizes_of(
        preset,
        limit_tokens=limit or fitting.context_limit(core.config),
        usual=Sizes(core.config.context_tokens, reply_tokens),
        chosen=Sizes(sitting.kit.options.context_tokens, sitting.kit.options.reply_tokens),
    )
    if settings.style != "adventure" or sitting.kit.options.reply_tokens:
        return sizes
    # The pace sets an adventure's length, which the preset's author did not allow for.
    least = min(reply_tokens, sizes.context_tokens // 3)
    return Sizes(sizes.context_tokens, max(sizes.reply_tokens, least))


def samplers_for(sitting: Sitting, preset: Preset, sizes: Sizes, generation: str) -> dict[str, Any]:
    settings, chosen = sitting.settings, sitting.kit.options.temperature
    usual = settings.temperature if "temperature" in settings.model_fields_set else None
    body = fitting.samplers(preset, sizes, generation, temperature=usual)
    return body if chosen is None else body | {"temperature": chosen}


def _reasoning(settings: Settings) -> Reasoning:
    """SillyTavern asks for no level, so none is sent unless a host has chosen one."""
    return settings.reasoning if "reasoning" in settings.model_fields_set else "default"


async def gather(
    core: Core,
    tx: Tx,
    branch: Branch,
    take: Take,
    sitting: Sitting,
    preset: Preset,
    limit: int | None,
) -> Gathered:
    chat, sizes = sitting.chat, sizes_for(core, sitting, preset, limit)
    shrinks = any(one.runs and "prompt" in one.uses for one in sitting.scripts)
    reach_chars = sizes.context_tokens * _CHARS_A_TOKEN * (_SHRINKAGE if shrinks else 1)
    line = await core.lines.up_to(tx, chat, branch.id, take.parent, reach_chars=reach_chars)
    user = take.asked_by if take.as_player and take.asked_by else sitting.players[0].player_id
    persona = (await personas_of(tx, chat.server_id, chat.id, [user])).get(user)
    shelf = await core.features.shelves.of_chat(tx, chat.id)
    line = line.seen_by(take.viewpoint)
    return Gathered(preset, sizes, line, shelf, persona.description if persona else "")


async def prepare_with_preset(
    core: Core,
    branch: Branch,
    take: Take,
    sitting: Sitting,
    gathered: Gathered,
    carried: Mapping[str, Any],
) -> Prepared:
    room_tokens = gathered.sizes.room_tokens
    inputs = take.inputs_that_fit(room_tokens // 4)
    functions = functions_for(core, take, sitting)

    async def build(offers: Sequence[Offer]) -> tuple[Prepared, int]:
        # In a thread, because a file's macros, keys and scripts can be made to take seconds.
        try:
            return await in_pattern_thread(
                _built, take, sitting, gathered, moment, functions, offers
            )
        except PresetTooBig as refusal:
            # A message that no retry could fit would block all that came after it.
            said_tokens = sum(estimate_tokens(said.text) for said in inputs)
            if not take.replaces and said_tokens - refusal.excess_tokens >= _SHORT_INPUT_TOKENS:
                raise InputTooLong(inputs, excess_tokens=refusal.excess_tokens) from None
            raise

    last_messages = gathered.line.messages[-SCANNED_MESSAGES:]
    moment = Moment(
        sitting.chat,
        take.parent,
        inputs,
        [*(said.text for said in last_messages), *(said.text for said in inputs)],
        min(room_tokens // 2, _MOST_SPARE_TOKENS),
        sitting.scope(carried, seed=sitting.seed).expand,
        carried,
        settings=sitting.settings,
        trigger=take.generation,
        character=sitting.card.name,
        branch=branch,
        card_id=sitting.card_id,
        viewpoint=take.viewpoint,
        position=take.position,
        narrates=take.narrates,
        reply_tokens=gathered.sizes.reply_tokens,
        whispered=take.whispered,
    )
    features = core.features
    if take.as_player or not sitting.kit.options.extras:
        return (await build(await offers_of(core, features.essentials, moment)))[0]
    others = [features.introductions] if len(sitting.playing) > 1 else []
    usual = await offers_of(core, (*others, *features.extras), moment)
    card = (sitting.card.description, sitting.card.personality, sitting.card.scenario)
    moment = replace(moment, beside=[*card, *texts_of(usual)])
    remembered = await offers_of(core, features.rememberers, moment)
    prepared, unsent = await build([*usual, *remembered])
    first_turn = 0
    if gathered.line.ends and (unsent or gathered.line.unread):
        # Only now is it known how much of the chat is out of reach, and so must be remembered.
        async with core.db.read() as tx:
            first = await tree.get_node(tx, _first_held(gathered.line, unsent, moment.spare_tokens))
        moment, first_turn = replace(moment, context_from=first.depth), first.turn_number
        remembered = await offers_of(core, features.rememberers, moment)
        with suppress(PresetTooBig, InputTooLong):
            prepared, _ = await build([*usual, *remembered])
    elif prepared.prompt.tokens < room_tokens * _NEARLY_FULL:
        return prepared
    wanted = max(offer.summarised for offer in remembered)
    if wanted <= first_turn:
        # A turn or so leaves with each request, so half of those that remain are taken at once.
        wanted = (first_turn + take.parent.turn_number) // 2
    return replace(prepared, carries={**prepared.carries, WANTED: wanted})


def _first_held(line: Line, unsent: int, spare_tokens: int) -> NodeId:
    """The first turn that is sure to be sent, once what is remembered has taken its room."""
    sizes = accumulate(estimate_tokens(said.text) for said in line.messages[unsent:])
    unsent += sum(1 for _ in takewhile(lambda n: n < spare_tokens * _REMEMBERED_SHARE, sizes))
    starts = zip(line.ends, [0, *line.ends.values()], strict=False)
    return next((node_id for node_id, at in starts if at >= unsent), next(reversed(line.ends)))


def extend_line(
    core: Core, branch: Branch, take: Take, prepared: Prepared, turn: Node, reply: Reply
) -> None:
    """Call after a commit, so that the next turn need not read the chat again."""
    if prepared.sitting.kit.exact and take.parent.kind != "root":
        at = prepared.sitting.now
        said = [Said("user", one.name, one.written, at) for one in prepared.inputs]
        said += [Said("assistant", part.speaker, part.written, at) for part in reply.parts]
        core.lines.add(branch.id, turn, reply.audience, said)


def _built(
    take: Take,
    sitting: Sitting,
    gathered: Gathered,
    moment: Moment,
    functions: Sequence[Function[Desk]],
    offers: Sequence[Offer],
) -> tuple[Prepared, int]:
    """With how many of the line's messages were left out."""
    preset, sizes, line = gathered.preset, gathered.sizes, gathered.line
    settings, options = sitting.settings, sitting.kit.options
    carried, inputs = moment.carried, moment.inputs
    # Every take of a turn, and a turn that is played again after a rollback, has the same dice.
    seed = f"{sitting.seed} {take.parent.turn_number}{replay_salt(take.inputs)}"
    scope = sitting.scope(carried, seed=seed, persona=gathered.persona)
    scope.user, scope.generation = take.as_player or scope.user, take.generation
    scope.context_tokens, scope.reply_tokens = sizes.context_tokens, sizes.reply_tokens
    scope.messages = messages = line.padded
    forms = sitting.forms(scope)
    if not (take.so_far or take.begun):
        # A swipe sends the inputs as they were stored, but their macros must set variables again.
        stored_inputs = forms.stored_inputs(inputs, macros=True)
        inputs = inputs if take.replaces else stored_inputs
    messages += [Said("user", one.name, one.written, sitting.now) for one in inputs if one.written]
    for part in take.begun.parts if take.begun else ():
        messages.append(Said("assistant", part.speaker, part.written, sitting.now))
    if so_far := take.written_so_far:
        messages.append(Said("assistant", scope.char, so_far, sitting.now))

    protocols = Protocols()
    if options.tools and not take.as_player:
        # On a copy, so that reading the declarations changes no variable.
        protocols = declared_tools(preset, sitting.scope(carried, seed=seed).expand)
        preset = preset.arranged(dict.fromkeys(protocols.used, False))
    declared = {tool.name for tool in protocols.tools}
    functions = [one for one in functions if one.tool.name not in declared]
    tools = (*protocols.tools, *(one.tool for one in functions))
    extras = "\n\n".join([guide()] * bool(functions) + [_extras(take, sitting, offers)])
    built = build_messages(
        Materials(
            preset=preset,
            card=sitting.card,
            options=options,
            shelf=gathered.shelf,
            scan=scan_settings(settings, exact=True),
            forms=forms,
            sizes=replace(sizes, context_tokens=sizes.context_tokens - take.reserved_tokens),
            chat=messages[line.unread :],
            user_messages=line.user_messages + sum(bool(one.written) for one in inputs),
            timers=carried.get("lore"),
            extras=extras,
            tools=tools,
            displaced=displaced_by(offers),
            ensemble=sitting.chat.ensemble,
        )
    )
    body = samplers_for(sitting, preset, sizes, take.generation)
    depth = take.parent.depth + 1
    prefix = Prefix(history_from=max(0, depth - _NODES_HANDED_BACK), sections_from=depth)
    stored = sitting.kit.stored
    assert stored is not None
    revisions = {f"card:{sitting.stored.id}": sitting.stored.revision}
    revisions |= {f"preset:{stored.id}": stored.revision} | gathered.shelf.revisions
    request = Request(sitting.model, built.messages, sizes.reply_tokens, tools=tools)
    prepared = Prepared(
        sitting=sitting,
        inputs=inputs,
        request=replace(request, verbatim=body, reasoning=_reasoning(settings)),
        prompt=Prompt(built.messages, (), prefix, built.outline, sum(n for _, n in built.outline)),
        context_tokens=sizes.context_tokens,
        forms=forms,
        so_far=so_far,
        earlier=[s.text for s in line.messages[-_MESSAGES_COMPARED:] if s.role == "assistant"],
        recent_names=[s.name for s in line.messages[-_MESSAGES_COMPARED:] if s.role == "user"],
        reasons=[*built.lore.reasons, *(reason for offer in offers for reason in offer.reasons)],
        revisions=revisions,
        carries={name: v for o in offers for name, v in o.carries.items()}
        | {"lore": built.lore.timers},
        offers=offers,
        protocols=protocols,
        extras=extras,
        functions=functions,
        moment=moment,
    )
    return prepared, min(built.unsent, len(line.messages))


def _extras(take: Take, sitting: Sitting, offers: Sequence[Offer]) -> str:
    """A draft gets only the content rule, and with extras off there is only what a player asks.

    Both get the pins, and what the table has whispered, rolled or ruled out.
    """
    blocks = tagged([section for offer in offers for section in offer.current])
    steer = take.steer if sitting.kit.options.extras or take.note or take.whispered else ""
    if take.speaker and not take.so_far:
        only = render(__package__, "notes", kind="only", name=as_text(take.speaker.name))
        steer = "\n".join(filter(None, (only, steer)))
    guarded = sitting.settings.agency == "on" and not take.as_player
    agency = render(__package__, "agency", players=sitting.playing) if guarded else ""
    moves = "" if take.position or take.so_far else with_moves(take.inputs)
    if moves and (agency or sitting.kit.options.extras):
        cue = render(__package__, "notes", kind="assisted", moves=moves)
        steer = "\n".join(filter(None, (steer, cue)))
    if take.as_player or not sitting.kit.options.extras:
        steer = "" if take.as_player and not take.note else steer
        rule = (
            sitting.content_rule if sitting.kit.options.extras else keep_out_rule(sitting.settings)
        )
        return "\n".join(filter(None, (*blocks, agency, rule, steer)))
    values = {
        "settings": sitting.settings,
        "content": sitting.content_rule,
        "players": sitting.playing,
        "agency": agency,
    }
    return render(__package__, "extras", blocks=blocks, steer=steer, **values)
