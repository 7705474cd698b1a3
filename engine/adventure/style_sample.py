"""A writing sample, and what can be counted in it."""

import re
from dataclasses import dataclass
from statistics import mean, pstdev

from engine.adventure.lengths import characters_and_words, counts_characters, story_length
from engine.errors import BadFile
from engine.files import MEGABYTE, decoded, quoted
from engine.locales import tr
from engine.prompt.sentences import pieces

MAX_SAMPLE_LENGTH = 4000
"""What a Discord form holds, so that a sample from a file can be edited in one."""
LEAST_SAMPLE_LENGTH = 30
"""In Chinese characters. Less says nothing of a style."""

_SPEECH = re.compile(r'"[^"\n]*"|“[^“”\n]*”|「[^「」\n]*」|«[^«»\n]*»|(?<!\w)‘[^‘\n]*’(?!\w)')
_MARKS = {
    "dashes": r"[—–]+|--",
    "ellipses": r"…+|\.{3}",
    "semicolons": "[;；]",
    "exclamations": "[!！]+",
}
_UNFINISHED_LINE = re.compile(r"""(?<![.!?…:。！？：”」"’*\n])\n(?!\n)""")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_MAX_FILE_BYTES = 8 * MEGABYTE
_HABIT_SHARE = 0.15
_UNEVEN = 0.55


@dataclass(frozen=True, slots=True)
class Measures:
    in_characters: bool
    sentence_length: int
    """The mean, in characters or in words."""
    uneven: bool
    paragraph_sentences: int
    speech_percent: int
    quotes: str
    """The pair of marks that most speech stands between."""
    marks: list[str]
    """The punctuation that it is fond of."""


def measure(sample: str) -> Measures | None:
    """None if there is too little to go by."""
    if (length := story_length(sample)) < LEAST_SAMPLE_LENGTH:
        return None
    paragraphs = _paragraphs(sample)
    sizes = [n for p in paragraphs for s in pieces(p) if (n := sum(characters_and_words(s)))]
    speech = [found for paragraph in paragraphs for found in _SPEECH.findall(paragraph)]
    pairs = [said[0] + said[-1] for said in speech]
    uses = {name: len(re.findall(mark, sample)) for name, mark in _MARKS.items()}
    return Measures(
        in_characters=counts_characters(sample),
        sentence_length=round(mean(sizes)),
        uneven=pstdev(sizes) >= mean(sizes) * _UNEVEN,
        paragraph_sentences=max(1, round(len(sizes) / len(paragraphs))),
        speech_percent=int(round(100 * sum(map(story_length, speech)) / length, -1)),
        quotes=max(pairs, key=pairs.count, default=""),
        marks=[name for name, n in uses.items() if n >= max(2, len(sizes) * _HABIT_SHARE)],
    )


def _paragraphs(sample: str) -> list[str]:
    """A file's lines may be wrapped. Where blank lines part paragraphs, no other break does."""
    text = "\n".join(line.strip() for line in sample.strip().splitlines())
    found = text.split("\n\n") if "\n\n" in text else _UNFINISHED_LINE.sub(" ", text).split("\n")
    return [" ".join(one.split()) for one in found if story_length(one)]


def check_sample_size(size: int, filename: str) -> None:
    if size > _MAX_FILE_BYTES:
        raise BadFile(
            tr(
                "{filename} is too big: the limit is {max_file_bytes} MB.",
                filename=quoted(filename),
                max_file_bytes=_MAX_FILE_BYTES // MEGABYTE,
            ),
            remedy=tr(
                "Only the first {max_sample_length:,} characters are used, so give a part.",
                max_sample_length=MAX_SAMPLE_LENGTH,
            ),
        )


def sample_in(data: bytes, filename: str) -> str:
    """The text of a file, with plain line ends."""
    text = decoded(data, filename)
    if _CONTROL.search(text):
        raise BadFile(
            tr("{filename} is not plain text.", filename=quoted(filename)),
            remedy=tr("Save it as a .txt file."),
        )
    if not (text := "\n".join(text.rstrip("\x1a").splitlines()).strip()):
        raise BadFile(
            tr("{filename} is empty.", filename=quoted(filename)),
            remedy=tr("Give a few paragraphs of prose."),
        )
    return text
