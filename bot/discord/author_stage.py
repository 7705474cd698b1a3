"""Posts what the co-author has to say."""

from itertools import zip_longest

from bot.commands.author import line_view
from bot.discord import drawing
from bot.discord.channels import Channels
from bot.discord.posting import nonce_for
from bot.discord.sender import TEXT_LIMIT, Channel, Outgoing, Sender, Sent
from bot.discord.setbacks import Setbacks
from bot.discord.split import close_markup, split_text
from engine.locales import speaking, tr, tr_later
from engine.locks import Locks
from engine.play.core import Core
from engine.play.room import author_screen
from engine.play.room.author_screen import Due
from engine.story.ids import PlaceId

# In a DM the story is just above, and in the bot's own name too.
_SIGNED = tr_later("-# ✍️ Co-author\n")


class AuthorStage:
    """Shows a place's room, where a `DiscordStage` shows its branch, and copes in the same way."""

    core: Core

    def __init__(self, channels: Channels, sender: Sender) -> None:
        self._channels, self._sender = channels, sender
        # Its own, since a DM is a room's place and a branch's at once.
        self._locks, self._setbacks = Locks(), Setbacks()

    async def close(self) -> None:
        await self._setbacks.close()

    async def show(self, place_id: PlaceId) -> None:
        async with self._locks[place_id], self._setbacks.coping(self.core, place_id, self.show):
            for due in await author_screen.due_at(self.core, place_id):
                with speaking(due.locale):
                    await self._draw_line(await self._channels.find(place_id), due)

    async def _draw_line(self, channel: Channel, due: Due) -> None:
        line, posts = due.line, list[str]()
        for message, post_id in zip_longest(_messages(due), line.post_ids):
            old = Sent(int(post_id), None) if post_id else None
            if old and message:
                await self._sender.edit(channel, old, message)
                posts.append(post_id)
            elif old:
                await self._sender.delete(channel, old)
            else:
                nonce = nonce_for((channel.id, line.id, len(posts), message.content))
                sent = await self._sender.send(channel, message, nonce=nonce)
                posts.append(str(sent.message_id))
                await author_screen.record_posts(self.core, line, posts, whole=False)
        await author_screen.record_posts(self.core, line, posts)


def _messages(due: Due) -> list[Outgoing]:
    if view := line_view(due):
        return [drawing.message(view)[0]]
    text = due.line.text if due.line.kind == "answer" else ""
    parts = split_text(close_markup(text), TEXT_LIMIT - 2 * len(_SIGNED))
    return [Outgoing(f"{tr(_SIGNED)}{part}") for part in parts]
