"""The passages in which each label is present or speaks, and each name is said."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from engine.canon import library
from engine.canon.names import Names, read_names
from engine.canon.passages import PER_SCRIPT, Cut, cut, unwrapped
from engine.canon.tables import canon_appearances
from engine.canon.work import Script
from engine.names import name_key
from engine.search.focus import Orders, union
from engine.store.database import Database, Tx

_SPEECH = re.compile(r'"[^"]*+(?:"|\Z)|“[^”]*+(?:”|\Z)|「[^」]*+(?:」|\Z)|\A[^“「]*?[”」]')
_NUMBER = np.dtype("<u4")
_COLUMNS = ("present", "speaks", "named")


def found_in(script: Script, cuts: Sequence[Cut], names: Names) -> list[dict[str, Any]]:
    """Rows of `canon_appearances`, without their ids."""
    found = defaultdict[str, dict[str, list[int]]](lambda: {name: [] for name in _COLUMNS})
    keys = {label: name_key(label) for one in cuts for label in (*one.present, *one.speakers)}
    for number, one in enumerate(cuts):
        text = unwrapped(one.text)
        present = {keys[label] for label in one.present}
        speaks = {keys[label] for label in one.speakers}
        named = said_in(text, names)
        if script.form == "prose" and (added := {key for key in named if _is_added(key, names)}):
            present |= added & said_in(_SPEECH.sub(" ", text), names)
        for column, some in zip(_COLUMNS, (present, speaks, named), strict=True):
            for key in some:
                found[key][column].append(number)
    return [
        {"key": key} | {column: packed(numbers) for column, numbers in columns.items()}
        for key, columns in found.items()
    ]


def packed(numbers: Sequence[int]) -> bytes:
    return np.array(numbers, _NUMBER).tobytes()


def orders_in(parts: Sequence[tuple[int, bytes]]) -> Orders:
    """Of the passages that some scripts' packed numbers stand for. A lead has thousands of rows."""
    counts = [len(numbers) // _NUMBER.itemsize for _, numbers in parts]
    bases = np.repeat(np.array([script_id for script_id, _ in parts], np.int64), counts)
    numbers = np.frombuffer(b"".join(numbers for _, numbers in parts), _NUMBER)
    return union([bases * PER_SCRIPT + numbers])


def said_in(text: str, names: Names) -> set[str]:
    """The keys of the names in a source's text, where "will" is not Will."""
    return {one.key for one in names.spots(text) if one.capitalised or names.is_title(one.key)}


def _is_added(key: str, names: Names) -> bool:
    """The reader did not know such a name, so it has not said where its bearer is."""
    return all(one.origin != "source" for one in names.by_key[key])


async def put(tx: Tx, canon_id: int, script_id: int, rows: Sequence[dict[str, Any]]) -> None:
    await tx.run(canon_appearances.delete().filter_by(script_id=script_id))
    ids = {"canon_id": canon_id, "script_id": script_id}
    await tx.insert_many(canon_appearances, [row | ids for row in rows])


async def rescan(
    db: Database, canon_id: int, keys: Collection[str], *, but: Collection[int] = ()
) -> None:
    """Call once names with these keys have been added or removed. `but` has scripts to pass by."""
    if not keys:
        return
    async with db.read() as tx:
        names, scripts = await read_names(tx, canon_id), await library.scripts_of(tx, canon_id)

    def changed(script: Script) -> list[dict[str, Any]] | None:
        text = name_key(unwrapped("\n".join(script.text.lines)))
        return found_in(script, cut(script), names) if any(key in text for key in keys) else None

    for listed in scripts:
        if listed.id in but:
            continue
        async with db.read() as tx:
            script = await library.read_script(tx, listed.id)
        if script and (rows := await asyncio.to_thread(changed, script)) is not None:
            async with db.write() as tx:
                if await library.touch(tx, canon_id) and await library.holds(tx, listed):
                    await put(tx, canon_id, listed.id, rows)
