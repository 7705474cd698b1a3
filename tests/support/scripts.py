"""Reads small scripts, and says who witnessed what."""

from textwrap import dedent

from engine.canon.reading.work_reader import read_work
from engine.canon.work import Beat, Someone, Text, Work
from engine.names import name_key


def read(*sources: str) -> Work:
    lines = (tuple(dedent(source).lstrip("\n").split("\n")) for source in sources)
    return read_work([Text(f"{number}.txt", each) for number, each in enumerate(lines, 1)])


def beat_with(work: Work, words: str) -> Beat | None:
    """The beat of the one line that has these words."""
    [(script, number)] = [
        (script, number)
        for script in work.scripts
        for number, line in enumerate(script.text.lines, 1)
        if words in line
    ]
    beats = (beat for scene in script.scenes for beat in scene.beats)
    return next((beat for beat in beats if beat.first <= number <= beat.last), None)


def person(work: Work, label: str) -> Someone:
    [found] = [
        someone
        for someone in work.people
        if any(name.is_label and name_key(name.text) == name_key(label) for name in someone.names)
    ]
    return found


def witnesses(work: Work, words: str) -> set[str]:
    beat = beat_with(work, words)
    assert beat is not None
    return {person(work, label).name for label in beat.present}


def ties(work: Work) -> set[tuple[str, str, str]]:
    return {(person(work, t.who).name, t.role, person(work, t.other).name) for t in work.ties}
