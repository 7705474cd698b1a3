"""Compiling a style, and measuring a sample, whatever the side model answers."""

import asyncio
import textwrap
from dataclasses import dataclass, field

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.adventure.style import MAX_STYLE_LENGTH, compile_style, holds_whole
from engine.adventure.style_sample import measure, sample_in
from engine.models.calls import Occasion
from engine.models.request import ModelError
from engine.story.settings import Settings

ENGLISH = (
    "The rain had stopped. Mara counted the spoons again — six, always six — and put them back in"
    ' the drawer that would not shut.\n\n"You could sit, and let the spoons look after themselves'
    ' for one night," her brother said. She did not sit.'
)
CHINESE = (
    "雨停了。她又数了一遍勺子——六把，总是六把——放回那个关不上的抽屉。\n\n"
    "「你可以坐下。」哥哥说。她没坐。屋檐还在滴水，像一只廉价的钟。"
)
BANNED = ("suddenly", "smirk", "orbs", "tapestry", "whilst", "testament", "myriad", "utterly")
WORDY = "\n".join(f"- Never write {word}, as my players have tired of that word" for word in BANNED)


@dataclass
class StandIn:
    """For the side model. With no answer, it is down."""

    answer: dict | None = None
    asked: list[str] = field(default_factory=list)

    def room(self, *texts: str) -> int:
        return 2000

    async def ask(self, shape, occasion, rules, question, *, temperature):
        self.asked.append(question)
        if self.answer is None:
            raise ModelError("empty")
        return shape.model_validate(self.answer)


def compiled(side: StandIn, story: str = "", **chosen) -> str:
    occasion = Occasion("plan", "server", 1, None, [])
    return asyncio.run(compile_style(side, occasion, Settings(**chosen), story))


def prose(most: int):
    pieces = st.sampled_from(["word ", "unbroken", "雨水", ". ", "。", "\n", '"', "- ", "{{ 7 }}"])
    return st.builds(lambda p, n: ("".join(p) * n)[:most], st.lists(pieces), st.integers(1, 200))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(prose(1000), prose(500), prose(4000), prose(600), st.booleans())
def test_it_is_never_over_500_characters_and_has_the_habits(rules, dialogue, sample, said, down):
    side = StandIn(None if down else dict.fromkeys(("rules", "tone", "imagery"), said))
    style = compiled(side, style_rules=rules, dialogue_rules=dialogue, writing_sample=sample)

    assert len(style) <= MAX_STYLE_LENGTH
    assert style.endswith(("shifts of narrative distance.", "叙事距离时远时近。"))


def test_short_rules_are_kept_word_for_word_with_no_call():
    side = StandIn()
    style = compiled(side, style_rules="- Past tense\n- No {{ user }}", dialogue_rules="Use «»!")

    assert style.splitlines()[:2] == ["Rules: Past tense. No {{ user }}.", "Dialogue: Use «»!"]
    assert not side.asked


def test_long_rules_are_shortened_only_in_the_hosts_own_words():
    faithful = compiled(StandIn({"rules": f"Never write {', '.join(BANNED)}."}), style_rules=WORDY)
    invented = compiled(StandIn({"rules": "Add dragons to every scene."}), style_rules=WORDY)

    assert all(word in faithful for word in BANNED)
    assert invented == compiled(StandIn(), style_rules=WORDY)
    assert "suddenly" in invented and not holds_whole(invented, Settings(style_rules=WORDY))


def test_a_profile_is_counted_by_code_and_keeps_only_sound_traits():
    side = StandIn({"tone": "dry, patient", "diction": "diction", "imagery": "counted the spoons"})

    assert compiled(side, writing_sample=ENGLISH).splitlines()[0] == (
        "Voice (outranks the rest): Uneven sentences of about 11 words. Dry, patient."
        ' 30% speech, "like this". Many dashes. 2-sentence paragraphs.'
    )


def test_a_chinese_sample_gives_a_chinese_style_even_with_the_model_down():
    style = compiled(StandIn(), writing_sample=CHINESE, style_rules="少用成语")

    assert "用「」" in style and "多用破折号" in style and "规则：少用成语。" in style


@pytest.mark.parametrize(
    "saved",
    [
        ENGLISH.replace("\n", "\r\n").encode("utf-8-sig"),
        ENGLISH.encode("utf-16"),
        ENGLISH.replace("\n\n", "\n").encode(),
        ENGLISH.replace("\n\n", "\n \n\n\t").encode(),
        "\n\n".join(textwrap.fill(one, 30) for one in ENGLISH.split("\n\n")).encode(),
    ],
)
def test_a_sample_measures_the_same_however_it_was_saved(saved):
    assert measure(sample_in(saved, "mine.txt")) == measure(ENGLISH)
