"""Reads English and Chinese prose with no model: passages, who is in them, and their ties."""

from collections.abc import Sequence

from engine.canon.reading.prose_layout import chapters_of
from engine.canon.reading.prose_presence import beats_of
from engine.canon.work import Scene, Script, Someone, Text, Work


def read_prose(texts: Sequence[Text], known: Sequence[Someone] = ()) -> Work:
    """The people returned include `known`, who are those that the source's scripts have."""
    scripts = []
    for text in texts:
        scenes = (
            Scene(c.title, c.first, c.last, beats_of([(p, ()) for p in c.paragraphs], None))
            for c in chapters_of(text)
        )
        scripts.append(Script(text, "prose", tuple(scenes)))
    return Work(tuple(scripts), tuple(known))
