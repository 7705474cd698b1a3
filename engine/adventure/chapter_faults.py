"""The faults of a chapter that code can find, with no model."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from engine.adventure.chapter_material import Material
from engine.adventure.lengths import characters_and_words, counts_characters, story_length
from engine.adventure.reports import Fault
from engine.days.settling import worth_telling
from engine.files import one_line
from engine.locales import tr, trn
from engine.names import name_key, shorten
from engine.prompt.agency import Guard, oversteps
from engine.prompt.panel_speech import masked
from engine.prompt.sentences import pieces
from engine.prompt.transcript import prose_of
from engine.story.turns import Turn

QUOTES_SHOWN = 2
QUOTE_LENGTH = 160

# In Chinese characters. Shorter sentences, such as "She nods.", recur in any prose.
_TELLING_LENGTH = 10
# The share of a chapter's text that only says again what it has said.
_NOTICEABLE, _GRAVE = 0.05, 0.3
# In a chapter of a few lines, one sentence said twice is such a share.
_FEWEST_GRAVE_REPEATS = 3
_OPENING_WORDS, _OPENING_CHARACTERS = 3, 5
_SAME_OPENINGS = 3
_UNWORDED = re.compile(r"[\W_]+")
_OUT_OF_STORY = re.compile(
    r"\bas an AI\b|\b(?:AI|large) language model\b|作为(?:一个|一名)?(?:AI|人工智能|语言模型)", re.I
)
_ASKS = re.compile(r"""(?:[?？]|…|\.\.\.)[\s"”’'*」）)]*\Z""")


def faults_in(material: Material) -> list[Fault]:
    """In its text."""
    return [
        *_agency(material.guarded),
        *_style(material.written, material.briefing.settings.language),
        *_repetition(material.written),
    ]


def has_changed(material: Material) -> bool:
    return bool(worth_telling(material.changes)) or any(
        one.kind == "place" and one.before for one in material.changes
    )


def is_left_open(material: Material) -> bool:
    """By a thread, an appointment or an arc on record, or by how the last reply ends."""
    state = material.state
    on_record = state.threads or state.calendar.appointments
    unfinished = any(arc.progress < 100 for arc in state.arcs.values())
    offers = bool(material.told and material.told[-1].reply.options)
    return bool(on_record or unfinished or offers or _ASKS.search(material.ending[-80:]))


def quotes_of(texts: Sequence[str]) -> tuple[str, ...]:
    return tuple(shorten(one_line(text), QUOTE_LENGTH) for text in texts[:QUOTES_SHOWN])


def _agency(guarded: Sequence[tuple[Turn, Guard]]) -> Iterator[Fault]:
    lines: list[str] = []
    for turn, guard in guarded:
        found = (
            part.text[one.start : one.line_end]
            for part in turn.reply.parts
            for one in oversteps(masked(part.text, unfinished=False), guard, speaker=part.speaker)
            if not one.repeats
        )
        lines += islice(found, 1)
    if lines:
        text = trn(
            "{count:,} reply spoke or decided for a player.",
            "{count:,} replies spoke or decided for a player.",
            len(lines),
        )
        yield Fault(check="agency", text=text, quotes=quotes_of(lines), grave=True)


def _style(told: Sequence[Turn], language: str) -> Iterator[Fault]:
    texts = [prose_of(turn.reply) for turn in told]
    if broke := [one for text in texts for one in pieces(text) if _OUT_OF_STORY.search(one)]:
        yield Fault(
            check="style", text=tr("The narration left the story."), quotes=quotes_of(broke)
        )
    in_characters = counts_characters("\n".join(texts), language)
    worded = [text for text in texts if sum(characters_and_words(text)) >= _TELLING_LENGTH]
    if strayed := [text for text in worded if counts_characters(text) != in_characters]:
        text = trn(
            "{count:,} reply changed language.", "{count:,} replies changed language.", len(strayed)
        )
        yield Fault(check="style", text=text, quotes=quotes_of(strayed))
    if cut := sum(turn.reply.finish in ("length", "cut") for turn in told):
        yield Fault(
            check="style",
            text=trn(
                "{count:,} reply broke off unfinished.",
                "{count:,} replies broke off unfinished.",
                cut,
            ),
        )


def _repetition(told: Sequence[Turn]) -> Iterator[Fault]:
    texts = [prose_of(turn.reply) for turn in told]
    said = [one for text in texts for one in pieces(text) if story_length(one) >= _TELLING_LENGTH]
    spelled = {_bare(one): one for one in said}
    again = Counter(map(_bare, said)) - Counter(spelled.keys())
    repeated = sum(story_length(spelled[key]) * times for key, times in again.items())
    if (share := repeated / max(sum(map(story_length, texts)), 1)) >= _NOTICEABLE:
        yield Fault(
            check="repetition",
            text=tr("{share:.0%} of the chapter repeats earlier sentences.", share=share),
            quotes=quotes_of([spelled[key] for key, _ in again.most_common(QUOTES_SHOWN)]),
            grave=share >= _GRAVE and again.total() >= _FEWEST_GRAVE_REPEATS,
        )
        return
    openings = {text: _opening(text) for text in texts if story_length(text) >= _TELLING_LENGTH}
    for opening, times in Counter(openings.values()).most_common(1):
        if times >= max(_SAME_OPENINGS, len(texts) / 2):
            alike = [pieces(text)[0] for text, own in openings.items() if own == opening]
            text = trn(
                "{count:,} reply begin with the same words.",
                "{count:,} replies begin with the same words.",
                times,
            )
            yield Fault(check="repetition", text=text, quotes=quotes_of(alike))


def _bare(text: str) -> str:
    return _UNWORDED.sub(" ", name_key(text)).strip()


def _opening(text: str) -> str:
    bare = _bare(text[:100])
    if counts_characters(bare):
        return bare[:_OPENING_CHARACTERS]
    return " ".join(bare.split()[:_OPENING_WORDS])
