"""A stand-in for PluralKit or Tupperbox, and a look at the inputs that the bot has stored."""

from engine.story.tables import inputs
from tests.support.discord_sim import purge


class ProxyService:
    def __init__(self, table, channel=None) -> None:
        self._table, self._channel = table, channel or table.channel
        self.webhook = table.guild.create_webhook(self._channel, "Proxy")

    async def post(self, player, name: str, text: str, *, tags: str = "k: {}", order: str = "ocd"):
        """`order` is that of the original, the copy and the deletion. Returns the copy."""
        for step in order:
            if step == "o":
                original = await player.send(self._channel, tags.format(text))
            elif step == "c":
                copy = await self.webhook.send(text, username=name)
            else:
                await purge(self._table.env, original)
        return copy


async def stored(table) -> list[tuple[str, str]]:
    """The name and text of every input, oldest first. One that was deleted has no text."""
    return [(row.name, row.text) for row in await input_rows(table)]


async def input_rows(table):
    async with table.env.bot.engine.db.read() as tx:
        return await tx.rows(inputs.select().order_by(inputs.c.id))
