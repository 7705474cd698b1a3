from hypothesis import given, settings
from hypothesis import strategies as st

from engine.models.tokens import estimate_tokens
from engine.prompt.budget import fit, section_tokens, tail
from engine.story.turns import Section

seeded = settings(derandomize=True, database=None, deadline=None)
texts = st.text("ab .\n渡🙂", max_size=80)


@seeded
@given(st.lists(texts, max_size=10), st.integers(0, 200))
def test_sections_fill_the_budget_in_order(contents, budget):
    sections = [Section("lore", str(n), text) for n, text in enumerate(contents)]
    chosen = fit(sections, budget_tokens=budget)

    assert chosen == [section for section in sections if section in chosen]
    assert section_tokens(chosen) <= budget
    for n, section in enumerate(sections):
        earlier = [other for other in sections[:n] if other in chosen]
        assert (section in chosen) == (section_tokens([*earlier, section]) <= budget)


@seeded
@given(texts, st.integers(-5, 150))
def test_a_tail_is_an_ending_that_fits(text, budget):
    kept = tail(text, budget_tokens=budget)
    assert text.endswith(kept)
    assert estimate_tokens(kept) <= max(budget, 0)
    assert kept == text or estimate_tokens(text) > budget


def test_a_tail_of_prose_uses_its_budget():
    assert estimate_tokens(tail("The river runs on. " * 500, budget_tokens=100)) >= 95
