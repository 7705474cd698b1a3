"""Compiles a chapter's style: a sample's profile, the host's rules, and habits of human prose."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate
from typing import Annotated

from engine.adventure.lengths import is_chinese
from engine.adventure.style_sample import measure
from engine.days import evidence
from engine.files import one_line
from engine.models.calls import Occasion
from engine.models.request import ModelError
from engine.models.shapes import Most
from engine.names import name_key, shorten
from engine.prompt.budget import head
from engine.prompt.sentences import pieces
from engine.prompt.templates import render
from engine.settlement.answers import Answer, Name
from engine.settlement.asking import Side
from engine.story.settings import Settings

MAX_STYLE_LENGTH = 500

_TRAIT_LENGTH, _LEAST_TRAIT_LENGTH = 36, 3
# The share of a shortened rule's words that must be the host's own.
_FAITHFUL = 0.7
_STOPS = ".!?…。！？;；"


class Traits(Answer):
    tone: Name = ""
    diction: Name = ""
    imagery: Name = ""


class Shortened(Answer):
    rules: Annotated[str, Most(MAX_STYLE_LENGTH)]


async def compile_style(side: Side, occasion: Occasion, settings: Settings, story: str = "") -> str:
    """At most 500 characters, whatever the model does. `story` is any of its text.

    The model is asked only about a sample, and about rules that are longer than their share.
    """
    own = f"{settings.writing_sample}\n{settings.style_rules}\n{settings.dialogue_rules}"
    chinese = is_chinese(story or own, settings.language)
    occasion = replace(occasion, purpose="style")
    parts = {
        "profile": await _profile(side, occasion, settings.writing_sample, chinese),
        "rules": _run_together(settings.style_rules),
        "dialogue": _run_together(settings.dialogue_rules),
    }

    def written(parts: Mapping[str, str]) -> str:
        return render(__package__, "prompts/style", chinese=chinese, **parts)

    given = {name: len(text) for name, text in parts.items() if text}
    room = MAX_STYLE_LENGTH - len(written(parts)) + sum(given.values())
    # The shortest go first, and what each leaves of an equal share passes to the rest.
    for done, name in enumerate(sorted(given, key=given.__getitem__)):
        share = room // (len(given) - done)
        if given[name] > share and name != "profile":
            parts[name] = await _shortened(side, occasion, parts[name], share)
        parts[name] = opening_of(parts[name], share)
        room -= len(parts[name])
    return written(parts)


def holds_whole(style: str, settings: Settings) -> bool:
    """Whether the host's rules are in it as they were written."""
    given = (settings.style_rules, settings.dialogue_rules)
    return all(_run_together(rules) in style for rules in given)


def opening_of(text: str, limit: int) -> str:
    """As many whole sentences as fit, unless that would waste half the room."""
    ends = accumulate(map(len, pieces(text)))
    whole = max((end for end in ends if len(text[:end].rstrip()) <= limit), default=0)
    return text[:whole].rstrip() if whole >= min(len(text), limit // 2) else shorten(text, limit)


def _run_together(rules: str) -> str:
    """A list of rules as sentences on one line."""
    lines = [line for raw in rules.splitlines() if (line := one_line(raw).removeprefix("- "))]
    stop = "。" if is_chinese(rules) else "."
    return " ".join(line if line[-1] in _STOPS else line + stop for line in lines)


async def _profile(side: Side, occasion: Occasion, sample: str, chinese: bool) -> str:
    if not (measures := measure(sample)):
        return ""
    rules, traits = render(__package__, "prompts/style_traits", chinese=chinese), Traits()
    question = head(sample, budget_tokens=side.room(rules))
    with suppress(ModelError):
        traits = await side.ask(Traits, occasion, rules, question, temperature=0.2)
    told = [text.strip(_STOPS + " ") for text in (traits.tone, traits.diction, traits.imagery)]
    # A small model answers with a piece of the sample, or with the name of the field.
    sound = [
        text
        for text in dict.fromkeys(told)
        if _LEAST_TRAIT_LENGTH <= len(text) <= _TRAIT_LENGTH
        and name_key(text) not in Traits.model_fields
        and not (len(text.split()) > 2 and name_key(text) in name_key(sample))
        and is_chinese(text) == chinese
    ]
    values = {"chinese": chinese, "m": measures, "traits": sound}
    return one_line(render(__package__, "prompts/style_profile", **values))


async def _shortened(side: Side, occasion: Occasion, rules: str, limit: int) -> str:
    """The rules as they are, unless the model says them in less, and in the host's own words."""
    task = render(__package__, "prompts/style_shorten", limit=limit)
    question = head(rules, budget_tokens=side.room(task))
    try:
        answer = await side.ask(Shortened, occasion, task, question, temperature=0.2)
    except ModelError:
        return rules
    short = _run_together(answer.rules)
    faithful = evidence.support(evidence.terms(short), evidence.terms(rules)) >= _FAITHFUL
    keeps_more = _kept(rules, short) > _kept(rules, opening_of(rules, limit))
    return short if len(short) <= limit and faithful and keeps_more else rules


def _kept(rules: str, text: str) -> int:
    """How many of the rules the text has a word of that none of the others uses."""
    each = [evidence.terms(rule) for rule in pieces(rules)]
    uses = Counter(term for terms in each for term in terms)
    telling = {term for term in evidence.terms(text) if uses[term] == 1}
    return sum(bool(terms & telling) for terms in each)
