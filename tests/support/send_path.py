"""A bare discord.py client with a `Sender`, in a simulated server, for tests of the send path."""

import io

import discord
import simcord
from PIL import Image
from simcord.builders import ChannelHandle

from bot.discord.gate import Gate
from bot.discord.sender import Outgoing, Sender, Sent, Voice


def picture(shade: int) -> bytes:
    file = io.BytesIO()
    Image.new("RGB", (16, 16), (shade, 120, 90)).save(file, "PNG")
    return file.getvalue()


ODA = Voice("Oda", picture(200))


class Pick(discord.ui.DynamicItem[discord.ui.Button], template=r"pick:(?P<label>\w+)"):
    def __init__(self, label: str) -> None:
        super().__init__(discord.ui.Button(label=label, custom_id=f"pick:{label}"))

    @classmethod
    async def from_custom_id(cls, interaction, item, match):
        return cls(match["label"])

    async def callback(self, interaction: discord.Interaction) -> None:
        await interaction.response.send_message(f"Picked {self.item.label}", ephemeral=True)


def buttons(*labels: str) -> discord.ui.View:
    view = discord.ui.View()
    for label in labels:
        view.add_item(Pick(label))
    return view


class BareBot(discord.Client):
    def __init__(self) -> None:
        intents = discord.Intents.default()
        intents.message_content = True
        super().__init__(intents=intents)
        self.sender = Sender(self, Gate(0), edit_interval_seconds=0.002)
        self.add_dynamic_items(Pick)


class Server:
    def __init__(self, env: simcord.Env) -> None:
        self.env = env
        self.guild = env.create_guild()
        self.channel = self.guild.create_text_channel("ferry")
        self.ada = self.guild.add_member(env.create_user("Ada"))

    @property
    def sender(self) -> Sender:
        return self.env.bot.sender

    async def seen_by_bot(self, channel: ChannelHandle | None = None):
        channel_id = (channel or self.channel).id
        return self.env.bot.get_channel(channel_id) or await self.env.bot.fetch_channel(channel_id)

    async def send(self, content="Hello.", *, to=None, voice=ODA, **extras) -> Sent:
        channel = await self.seen_by_bot(to)
        return await self.sender.send(channel, Outgoing(content, **extras), voice=voice)

    async def edit(self, sent: Sent, content: str, *, to=None, voice=ODA, **extras) -> bool:
        channel = await self.seen_by_bot(to)
        return await self.sender.edit(channel, sent, Outgoing(content, **extras), voice=voice)

    async def delete(self, sent: Sent, *, to=None) -> bool:
        return await self.sender.delete(await self.seen_by_bot(to), sent)

    async def restart(self) -> None:
        await self.env.restart_bot(BareBot())

    def posts(self, channel: ChannelHandle | None = None) -> list[tuple[str, str]]:
        history = (channel or self.channel).history()
        return [(m.author.name, m.content) for m in history if not m.is_system()]

    def requests(self, method: str, path_part: str) -> list:
        return [r for r in self.env.http_requests if r.method == method and path_part in r.path]
