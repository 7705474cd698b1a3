"""Says a message, or a proxy's copy of it, in the story: as whom, and in which words."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import discord

from bot.commands.mistaken import advice_for
from bot.discord import admission
from bot.discord.pairing import Copy, Original
from bot.discord.seats import Seats
from bot.discord.words import words_of
from engine.play import hearing, places, playing
from engine.play.engine import Engine
from engine.play.seat import Seat
from engine.play.table import proxying
from engine.play.table.proxying import Known
from engine.story.ids import PlaceId


def advice_on(words: str) -> str:
    return advice_for(playing.in_story(words))


class Saying:
    def __init__(self, client: discord.Client, engine: Engine, seats: Seats) -> None:
        self._client, self._engine, self._seats = client, engine, seats
        self.acting: set[PlaceId] = set()
        """Where a phrase is being acted on, which may wait for a reply."""

    async def say(
        self, post: Original, message: discord.Message, known: Known, *, answer: bool
    ) -> None:
        post.fate = "refused"
        seat = await self._seats.of_message(message)
        admission.require_admitted(self._engine.config, seat)
        addressed = seat.direct or await self.addresses_us(message)
        stored = await self._hear(seat, self.words(message), addressed=addressed, answer=answer)
        post.fate = "said"
        if stored and known.worn(seat):
            await proxying.note_unproxied(self._engine, seat)

    async def _hear(self, seat: Seat, words: str, *, addressed: bool, answer: bool) -> bool:
        engine, refusal = self._engine, advice_on(words)
        if await hearing.is_phrase(engine, seat, words):
            self.acting.add(seat.place_id)
        try:
            return await hearing.hear(
                engine, seat, words, addressed=addressed, answer=answer, refusal=refusal
            )
        finally:
            self.acting.discard(seat.place_id)

    async def say_copy(self, copy: Copy, known: Known, *, live: bool) -> Seat | None:
        """Returns the seat of its player, unless it cannot be told who that is."""
        if (live and not copy.original) or not (author := await self._author_of(copy, known)):
            return None
        seat = replace(
            await self._seats.of_message(copy.message, author), name=copy.name, proxied=True
        )
        if copy.said:
            return seat
        original = copy.original
        source = original.message if original else None
        if source and source.reference:
            seat = replace(seat, replies_to=str(source.reference.message_id))
        words = self.words(copy.message, source)
        asks = bool(advice_on(words)) or await hearing.is_phrase(self._engine, seat, words)
        if not copy.is_proven and (asks or not await self._may_go_by_name(seat, copy)):
            return None
        copy.said = True
        if original and original.fate != "unsaid" and original.copies[0] is copy:
            if await proxying.take_place_of(self._engine, seat, str(original.id), words, asks=asks):
                return seat
            # The original was refused, or was a phrase. Only without its tags can it be more.
            if original.fate == "refused" or original.text.strip() == copy.text.strip():
                return seat
        addressed = await self.addresses_us(source or copy.message)
        say = self._hear if copy.is_proven else partial(playing.say, self._engine)
        await say(seat, words, addressed=addressed, answer=live)
        return seat

    async def _may_go_by_name(self, seat: Seat, copy: Copy) -> bool:
        """A name is enough only for what anyone might do."""
        return bool(copy.original) or await proxying.is_open(self._engine, seat)

    async def _author_of(self, copy: Copy, known: Known) -> discord.User | discord.Member | None:
        """With no original, it is the one player who is known to post under that name."""
        original, guild = copy.original, copy.message.guild
        if original and original.message:
            return original.message.author
        owners = {original.player_id} if original else known.owners(copy.name, copy.service)
        if guild and len(owners) == 1:
            with suppress(discord.NotFound):  # They have left since.
                return await guild.fetch_member(int(owners.pop()))
        return None

    async def addresses_us(self, message: discord.Message) -> bool:
        me = message.guild.me if message.guild else None
        if self._client.user in message.mentions:
            return True
        if me and any(role.is_bot_managed() and role in me.roles for role in message.role_mentions):
            return True
        replied_to = message.reference.message_id if message.reference else None
        return replied_to is not None and await places.reply_in(self._engine, str(replied_to))

    def words(self, message: discord.Message, original: discord.Message | None = None) -> str:
        assert self._client.user is not None
        return words_of(message, self._client.user.id, original)
