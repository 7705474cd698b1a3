"""A canon in a database of its own, to put questions to."""

from dataclasses import dataclass

from engine.canon import claims, library
from engine.canon.attachments import standpoint
from engine.canon.claims import Claim
from engine.canon.editing import Editor
from engine.canon.library import Canon
from engine.canon.opened import END, Opened, Place
from engine.canon.reading.work_reader import read_work
from engine.canon.recall.inquiry import Said
from engine.canon.recall.recollecting import recollect
from engine.canon.recall.recollection import Recollection
from engine.canon.work import Text, Work
from engine.store.database import Database
from tests.support.canon_storing import store


def work_of(*texts: str) -> Work:
    return read_work([Text(f"{at}.txt", tuple(one.split("\n"))) for at, one in enumerate(texts, 1)])


def lines_in(found: Recollection) -> str:
    return "\n".join(one.quote.text for one in found.memories)


@dataclass
class Library:
    db: Database
    canon: Canon | None = None

    async def load(self, *texts: str | Work) -> None:
        work = texts[0] if isinstance(texts[0], Work) else work_of(*texts)
        self.canon = (await store(self.db, "here", "Source", work)).canon

    async def opened(self) -> Opened:
        async with self.db.read() as tx:
            return await Opened.read(tx, await library.get_canon(tx, self.canon.id))

    async def ask(self, name: str, said: str, until: Place = END, **options) -> Recollection:
        opened = await self.opened()
        async with self.db.read() as tx:
            as_whom = standpoint(opened, opened.names.pick(name), name, until)
            return await recollect(tx, as_whom, Said(said, **options))

    async def claim(self, kind: str, line: int, text: str, **fields) -> None:
        """As the side model would, of the first script."""
        script_id = next(iter((await self.opened()).scripts))
        place = {"script_id": script_id, "first": line, "last": line, "stretch": "read"}
        async with self.db.write() as tx:
            await claims.add(tx, self.canon, [Claim(kind=kind, text=text, **place | fields)])

    async def merge(self, one: str, into: str, **options) -> None:
        names = (await self.opened()).names
        async with self.db.write() as tx:
            editor = Editor(tx, self.canon.id, names)
            await editor.merge(names.pick(one), names.pick(into), **options)
