"""Telling one character something. No one else sees it, or the answer."""

import re
from collections.abc import Sequence
from dataclasses import replace

from engine.cards import library
from engine.errors import PlayError
from engine.files import storable_text
from engine.locales import joined, tr
from engine.lore.sandbox import in_pattern_thread
from engine.models.calls import Occasion
from engine.names import check_length, name_key, pick
from engine.play.access import Table, table_of
from engine.play.agency import guard_for
from engine.play.core import Core
from engine.play.moves import between_turns
from engine.play.prepare import prepare
from engine.play.seat import Seat
from engine.play.table.voices import company_before
from engine.play.take import Take
from engine.prompt.clean import clean
from engine.prompt.panels import without_panels
from engine.store.database import Tx
from engine.story import branches, players
from engine.story.ids import InputId
from engine.story.inputs import Input
from engine.table.company import Company, Member
from engine.table.whispers import MAX_WHISPER_LENGTH, Whisper, add_whisper, whispers_by
from engine.tavern.shown import shown_text, without_thoughts
from engine.world.matching import match_name


async def whisper(core: Core, seat: Seat, text: str, *, to: str = "") -> Whisper:
    """It rewinds with the story, but is no turn: the last reply and its options stand."""
    check_length(text, MAX_WHISPER_LENGTH, of="A whisper")
    if not (text := storable_text(text).strip()):
        raise PlayError(tr("That whisper has nothing in it."))
    async with between_turns(core, seat) as branch:
        await core.caught_up(branch.id, slow=False, seconds=core.config.scribe_wait_seconds)
        async with core.db.write() as tx:
            table = await table_of(tx, seat, to_play=True)
            cast = await library.speakers(tx, core.cards, table.chat.id)
            name = await players.enrol(
                tx, table.chat, seat.player_id, seat.name, cast=cast, plays=False
            )
            company = await company_before(core, tx, table.chat, table.head)
        listener = (
            _listener(company, to.strip() or _named_first(company, text)) if company else None
        )
        if name_key(to) and not company:
            _meant(to, cast, here=cast)
        take = Take(
            origin="reply",
            parent=table.head,
            inputs=[Input(InputId(0), seat.player_id, name, "message", text, "waiting")],
            asked_by=seat.player_id,
            whispered=True,
            company=company,
            speaker=listener,
        )
        heard = await _answered(core, table, take)
        async with core.db.write() as tx:
            node = await add_whisper(tx, table.head, heard)
            await branches.add_aside(tx, table.branch, node.id)
    core.chores.wake(branch.id)
    await core.show(branch.place_id)
    return heard


async def own_whispers(core: Core, seat: Seat, *, to: str = "") -> list[Whisper]:
    async with core.db.read() as tx:
        table = await table_of(tx, seat)
        own = await whispers_by(tx, table.head.id, seat.player_id)
        if not name_key(to):
            return own
        cast = await library.speakers(tx, core.cards, table.chat.id)
        known = list(dict.fromkeys([*cast, *(one.speaker for one in own)]))
        listener = _meant(to, known, here=await _names(core, tx, table))
    return [one for one in own if one.speaker == listener]


async def within_earshot(core: Core, seat: Seat) -> Sequence[str]:
    async with core.db.read() as tx:
        return await _names(core, tx, await table_of(tx, seat))


async def _names(core: Core, tx: Tx, table: Table) -> Sequence[str]:
    if company := await company_before(core, tx, table.chat, table.head):
        return [one.name for one in company.characters if one.present]
    return await library.speakers(tx, core.cards, table.chat.id)


def _named_first(company: Company, text: str) -> str:
    """As in "Bram, I took it"."""
    names = [one.name for one in company.characters]
    opening = re.split(r"[\s,，:：]", text, maxsplit=1)[0]
    found = [name for name in names if name_key(opening) in map(name_key, (name, name.split()[0]))]
    return found[0] if len(found) == 1 else ""


def _listener(company: Company, name: str) -> Member:
    here = [one for one in company.characters if one.present]
    names = [one.name for one in here]
    if not name_key(name):
        if len(here) != 1:
            raise PlayError(tr("Say who the whisper is for."), remedy=_who_can_hear(names))
        return here[0]
    by_name = {one.name: one for one in company.characters}
    if not (listener := by_name[_meant(name, list(by_name), here=names)]).present:
        raise PlayError(tr("{name} is not here.", name=listener.name), remedy=_who_can_hear(names))
    return listener


def _meant(typed: str, cast: Sequence[str], *, here: Sequence[str]) -> str:
    if len(found := match_name(typed, cast)) == 1:
        return found[0]
    return pick(typed, found or cast, of="member of the cast", remedy=_who_can_hear(here))


def _who_can_hear(here: Sequence[str]) -> str:
    if not here:
        return tr("None of the cast is in the scene.")
    return tr("Name the listener first: {names}.", names=joined(tr(" or "), here))


async def _answered(core: Core, table: Table, take: Take) -> Whisper:
    prepared, (said,) = await prepare(core, table.branch, take), take.inputs
    sitting, request = prepared.sitting, prepared.request
    occasion = Occasion("whisper", table.chat.server_id, table.chat.id, said.player_id, [])

    def shown(raw: str) -> str:
        guard, speaker = guard_for(take, prepared), sitting.card.speaker
        text = clean(without_thoughts(raw), speaker=speaker, guard=guard, others=take.others).text
        return without_panels(shown_text(text, for_browser=sitting.kit.exact is not None))

    on_text = (lambda _: None) if request.streams else None
    answer = await core.models.call(request, occasion, on_text=on_text)
    if text := await in_pattern_thread(shown, answer.text):
        speaker = sitting.card.speaker
        return Whisper(said.player_id, said.name, sitting.stored.id, speaker, said.text, text)
    if not take.again:
        return await _answered(core, table, replace(take, again=True))
    raise PlayError(tr("The model wrote nothing of its own: only notes, or a player's lines."))
