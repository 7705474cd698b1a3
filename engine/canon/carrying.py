"""When a file changes, chats' positions and names' revelations stay at their place in the story.

Where that place is in doubt, less is known: a chat stands earlier, and a name is revealed later.
"""

import asyncio
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence

import sqlalchemy as sa

from engine.canon import library
from engine.canon.positions import line_title
from engine.canon.tables import canon_names, chat_canons
from engine.canon.work import Scene, Script
from engine.names import name_key
from engine.store.database import Tx


class Change:
    """Where the lines of one edition of a script are in another."""

    def __init__(self, old: Script, new: Script) -> None:
        self._old_lines, self._old = _written(old)
        self._new_lines, self._new = _written(new)
        self._end = len(new.text.lines)
        self._kept = _in_common(self._old, self._new)
        self._scenes = old.scenes
        before, after = _by_title(old), _by_title(new)
        self._heirs = {
            scene.first: heir
            for title, scenes in before.items()
            if title and len(scenes) == len(after[title])
            for scene, heir in zip(scenes, after[title], strict=True)
        }

    def scene_end(self, line: int) -> int | None:
        """None unless it ends a scene that is still there, and has not taken in what followed."""
        scene, heir = self._scene_of(line)
        if not (scene and heir) or self._count(line) < self._count(scene.last):
            return None
        following = bisect_left(self._kept, (self._count(line), 0))
        starts = [self._new_lines[new] for _, new in self._kept[following : following + 1]]
        return None if starts and heir.first <= starts[0] <= heir.last else heir.last

    def carried(self, line: int, *, later: bool = False) -> int:
        if not (count := self._count(line)):
            return 0
        if (end := self.scene_end(line)) is not None:
            return end
        at = bisect_left(self._kept, (count, 0))
        old, new = self._kept[at - 1] if at else (-1, -1)
        if later and old < count - 1:
            found = self._new_lines[self._kept[at][1]] if at < len(self._kept) else self._end
        else:
            found = self._new_lines[new] if at else 0
        heir = self._scene_of(line)[1]
        return min(max(found, heir.first - 1), heir.last) if heir else found

    def _count(self, line: int) -> int:
        """Of the old lines up to this one that are not blank."""
        return bisect_right(self._old_lines, line)

    def _scene_of(self, line: int) -> tuple[Scene | None, Scene | None]:
        if not (at := bisect_right(self._scenes, line, key=lambda one: one.first)):
            return None, None
        return self._scenes[at - 1], self._heirs.get(self._scenes[at - 1].first)


def _written(script: Script) -> tuple[list[int], list[str]]:
    """The numbers and the texts of the lines that are not blank."""
    lines = {at: text for at, line in enumerate(script.text.lines, 1) if (text := line.strip())}
    return list(lines), list(lines.values())


def _by_title(script: Script) -> defaultdict[str, list[Scene]]:
    found = defaultdict[str, list[Scene]](list)
    for scene in script.scenes:
        found[name_key(scene.title)].append(scene)
    return found


def _in_common(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """Pairs of indexes, rising in both. A patience diff, since difflib's cost is quadratic."""
    counts = Counter(old), Counter(new)
    single = {text: at for at, text in enumerate(new) if counts[0][text] == counts[1][text] == 1}
    tops, ends = list[int](), list[int]()
    earlier = dict[int, int]()
    for at, text in enumerate(old):
        if (there := single.get(text)) is not None:
            pile = bisect_left(tops, there)
            earlier[at] = ends[pile - 1] if pile else -1
            tops[pile : pile + 1], ends[pile : pile + 1] = [there], [at]
    anchors, at = [(len(old), len(new))], ends[-1] if ends else -1
    while at >= 0:
        anchors.append((at, single[old[at]]))
        at = earlier[at]
    found, at, there = [], 0, 0
    for anchor in reversed(anchors):
        # Lines that are repeated count where they run on from a match.
        while at < anchor[0] and there < anchor[1] and old[at] == new[there]:
            found.append((at, there))
            at, there = at + 1, there + 1
        found.append(anchor)
        at, there = anchor[0] + 1, anchor[1] + 1
    return found[:-1]


async def carry(
    tx: Tx, canon_id: int, script_id: int, new: Script, *, alone: bool, names: bool
) -> None:
    """Call just before the stored script is replaced. The source's own names are read anew."""
    path = new.text.path
    chats = await tx.rows(sa.select(chat_canons).filter_by(canon_id=canon_id, until_path=path))
    added = sa.select(canon_names).filter_by(canon_id=canon_id, since_path=path)
    aliases = await tx.rows(added.where(canon_names.c.origin != "source")) if names else []
    if not (chats or aliases) or not (old := await library.read_script(tx, script_id)):
        return
    if old.text.lines == new.text.lines:
        return
    change = await asyncio.to_thread(Change, old, new)
    for chat in (one for one in chats if one.until_line):
        line, title = change.carried(chat.until_line), chat.until_title
        if change.scene_end(chat.until_line) is None or title.endswith(f"line {chat.until_line}"):
            title = line_title(path, line, alone=alone)
        mine = chat_canons.update().filter_by(canon_id=canon_id, chat_id=chat.chat_id)
        await tx.run(mine.values(until_line=line, until_title=title))
    for alias in aliases:
        line = change.carried(alias.since_line, later=True)
        await tx.update(canon_names, alias.id, since_line=line)
