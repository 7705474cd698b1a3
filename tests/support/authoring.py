"""A host at work with the co-author."""

import sqlalchemy as sa

from engine.store.schema import metadata
from tests.support.table import Table, answer, said

CHAPTER = "chapters/day-1"


def editing(old: str, new: str, path: str = CHAPTER, **more):
    return "edit", {"path": path, "old": old, "new": new, **more}


def writing(path: str, text: str, **more):
    return "write", {"path": path, "text": text, **more}


def reading(path: str = CHAPTER, **more):
    return "read", {"path": path, **more}


async def rows(table, *names: str) -> list:
    async with table.env.bot.engine.db.read() as tx:
        return [row for name in names for row in await tx.rows(sa.select(metadata.tables[name]))]


class Study:
    """The table, and its co-author's thread."""

    def __init__(self, table: Table, thread) -> None:
        self.table, self.thread, self.lead = table, thread, table.lead

    async def calls(self, *calls, asking: str = "Go on.") -> list[str]:
        """One round, and then an answer. Returns what the calls gave."""
        self.lead.will_call(*calls)
        self.lead.will_say("That is done.")
        await self.table.host.send(self.thread, asking)
        return self.lead.last_results

    async def text(self, path: str = CHAPTER) -> str:
        return (await self.calls(reading(path)))[0]

    async def runs(self, command: str, **options) -> str:
        return said(await self.table.host.slash(self.thread, f"chat author {command}", **options))

    async def plays(self, words: str, reply: str):
        self.lead.will_say(reply)
        return await self.table.ada.send(self.table.channel, words)

    async def book(self) -> str:
        made = await self.table.host.slash(self.table.channel, "chat export", format="markdown")
        return (await answer(made).attachments[0].read()).decode()

    def proposals(self):
        return [post for post in self.table.posts(self.thread) if post.embeds]


async def open_study(table: Table) -> Study:
    await table.start()
    table.lead.will_say("Oda pockets the coin. The water is black.")
    await table.ada.send(table.channel, "I pay.")
    await table.host.slash(table.channel, "chat author open")
    return Study(table, table.channel.threads[-1])
