"""Who speaks in a reply, one after another."""

from dataclasses import dataclass, replace

from engine.cards import library
from engine.errors import PlayError
from engine.locales import tr
from engine.play.core import Core
from engine.play.take import Take
from engine.store.database import Tx
from engine.story import chats, inputs, turns
from engine.story.carried import carried_at
from engine.story.chats import Chat
from engine.story.settings import settings_for
from engine.story.tree import Node
from engine.story.turns import Call, Reply, Turn
from engine.table.cast import become_ensemble
from engine.table.company import Company, company_at, hearers
from engine.table.speakers import next_speaker

# Enough to tell who spoke last, past a few corrections.
_RECENT_NODES = 12


async def company_before(core: Core, tx: Tx, chat: Chat, parent: Node) -> Company | None:
    """None unless the chat is an ensemble."""
    if not chat.ensemble:
        return None
    settings = await settings_for(tx, chat.server_id, chat)
    return await company_at(tx, core.cards, chat, settings, parent, await carried_at(tx, parent))


@dataclass(frozen=True, slots=True)
class Voices:
    company: Company | None = None
    recent: tuple[Turn, ...] = ()
    most: int = 1

    def first(self, take: Take) -> Take:
        """A continuation keeps the parts before the last, and goes on in that one's voice."""
        if not self.company:
            return take
        take = replace(take, company=self.company)
        if take.so_far and take.replaces:
            reply = take.replaces.reply
            if not (speaker := self.company.member(reply.parts[-1].card_id)):
                raise PlayError(
                    tr(
                        "{speaker} has left the cast, and cannot go on.",
                        speaker=reply.parts[-1].speaker,
                    )
                )
            begun = replace(reply, parts=reply.parts[:-1], calls=reply.calls[:-1])
            return replace(take, speaker=speaker, begun=begun if reply.calls[1:] else None)
        speaker = next_speaker(self.company, take.inputs, (), self.recent, most=1, note=take.note)
        return replace(take, speaker=speaker)

    def after(self, take: Take, reply: Reply) -> Take | None:
        if not self.company or take.origin == "continue":
            return None
        speaker = next_speaker(
            self.company, take.inputs, reply.parts, self.recent, most=self.most, note=take.note
        )
        return replace(take, speaker=speaker, begun=reply) if speaker else None


async def voices_for(core: Core, take: Take) -> Voices:
    parent = take.parent
    async with core.db.read() as tx:
        chat = await chats.get_chat(tx, parent.chat_id)
        settings = await settings_for(tx, chat.server_id, chat)
    if not (chat.ensemble or settings.narrator):
        return Voices()
    if not chat.ensemble:
        # The narrator came from `/settings`, or from the server's defaults.
        async with core.db.write() as tx:
            await become_ensemble(tx, await chats.get_chat(tx, chat.id))
    async with core.db.read() as tx:
        company = await company_before(core, tx, replace(chat, ensemble=True), parent)
        company = company and await _within_earshot(tx, company, take)
        recent = await turns.read_turns(tx, parent, from_depth=max(parent.depth - _RECENT_NODES, 0))
    return Voices(company, tuple(recent), settings.answers)


async def _within_earshot(tx: Tx, company: Company, take: Take) -> Company:
    """Whoever has come in since any of the take's inputs was said misses this turn too."""
    if take.inputs and take.replaces and take.replaces.reply.audience is not None:
        return company.narrowed_to(take.replaces.reply.audience)
    for earshot in await inputs.earshots(tx, [one.id for one in take.inputs]) - {take.parent.id}:
        first = await library.lead_card(tx, take.parent.chat_id)
        company = company.narrowed_to(await hearers(tx, company, first.id, earshot))
    return company


def with_part(take: Take, new: Reply, *, reopened: bool) -> Reply:
    """The reply so far, and after it the part that the take's speaker has just written."""
    assert take.company and take.speaker
    call = Call(new.appended, new.prefix, take.company.knowing_as(take.speaker))
    begun = take.begun or replace(new, parts=())
    # A new prefix said everything afresh, and without what this reply's calls had said before.
    earlier = [
        replace(one, appended=()) if reopened and one.audience == call.audience else one
        for one in begun.calls
    ]
    calls = (*earlier, call)
    return replace(
        new,
        parts=(*begun.parts, *new.parts),
        options=new.options or begun.options,
        appended=calls[0].appended,
        prefix=calls[0].prefix,
        audience=take.company.audience,
        calls=calls,
    )
