"""Reads English and Chinese prose with no model: passages, who is in them, and their ties."""

from collections.abc import Sequence

from engine.canon.reading.prose_chinese import ChineseReader
from engine.canon.reading.prose_english import EnglishReader
from engine.canon.reading.prose_layout import Chapter, chapters_of
from engine.canon.reading.prose_narrator import is_first_person, narrator_of, with_narrator
from engine.canon.reading.prose_people import Read, Roster, with_known
from engine.canon.reading.prose_presence import beats_of
from engine.canon.reading.prose_ties import ties_in
from engine.canon.work import Scene, Script, Someone, Text, Tie, Work


def read_prose(texts: Sequence[Text], known: Sequence[Someone] = ()) -> Work:
    """The people returned include `known`, who are those that the source's scripts have."""
    books = [chapters_of(text) for text in texts]
    paragraphs = [each for book in books for chapter in book for each in chapter.paragraphs]
    labels = [
        name.text
        for someone in known
        for name in someone.names
        if name.is_label and someone.standing == "named"
    ]
    roster = Roster()
    chinese = ChineseReader([each for each in paragraphs if each.chinese], labels, roster)
    english = EnglishReader([each for each in paragraphs if not each.chinese], labels, roster)

    def read(chapter: Chapter) -> Read:
        return [(p, (chinese if p.chinese else english).mentions(p)) for p in chapter.paragraphs]

    scripts: list[Script] = []
    ties: list[Tie] = []
    for text, book in zip(texts, books, strict=True):
        chapters = [(chapter, read(chapter)) for chapter in book]
        scripts.append(Script(text, "prose", _scenes(chapters, roster)))
        ties += (tie for _, found in chapters for each in found for tie in ties_in(*each))
    people = with_known(roster.people, known)
    return Work(tuple(scripts), people, tuple(dict.fromkeys(ties)), tuple(roster.notes))


def _scenes(chapters: Sequence[tuple[Chapter, Read]], roster: Roster) -> tuple[Scene, ...]:
    told = [is_first_person(chapter.paragraphs) for chapter, _ in chapters]
    own = [
        each for (_, read), is_own in zip(chapters, told, strict=True) if is_own for each in read
    ]
    # A chapter that is mostly one long letter does not give a book a narrator.
    narrator = narrator_of(own, roster) if 4 * sum(told) > len(told) else None
    scenes = []
    for (chapter, read), is_own in zip(chapters, told, strict=True):
        teller = narrator if is_own or 4 * sum(told) > 3 * len(told) else None
        if teller:
            read = [(each, with_narrator(each, mentions, teller)) for each, mentions in read]
        scenes.append(Scene(chapter.title, chapter.first, chapter.last, beats_of(read, teller)))
    return tuple(scenes)
