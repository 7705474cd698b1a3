import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.days import evidence
from engine.days.memory import MAX_FACTS, Memory, fold
from engine.days.recollection import recollect
from engine.days.record import DayRecord, Event, Fact, Note
from engine.prompt.budget import section_tokens
from engine.world.changes import Change
from engine.world.state import WorldState


def day(number: int, *facts: tuple[str, str], **more) -> DayRecord:
    told = [Fact(text=text, kind=kind, day=number, event=1) for kind, text in facts]
    return DayRecord(day=number, summary=f"Summary {number}.", facts=told, **more)


def busy(days: int) -> Memory:
    memory = fold(Memory(), day(1, ("promise", "Ada swore to return the bell.")))
    for number in range(2, days + 1):
        facts = [("fact", f"They counted {number}{n} eels.") for n in range(8)]
        event = Event(number=1, title="Eels", people=[f"Eel {number}"], first_turn=0, last_turn=0)
        people = [Note(name="Oda", text=f"She tired of eel {number}.")]
        memory = fold(memory, day(number, *facts, events=[event], people=people))
    return memory


MEETING = Event(number=1, title="Tea", people=["Ada", "Bob", "Oda"], first_turn=1, last_turn=1)
HUNDRED_DAYS = busy(100)


def test_memory_stops_growing_and_keeps_a_promise_over_plain_facts():
    assert len(busy(200).model_dump_json()) < 1.05 * len(HUNDRED_DAYS.model_dump_json())
    assert len(HUNDRED_DAYS.facts) == MAX_FACTS
    assert HUNDRED_DAYS.facts[0].kind == "promise"
    assert [one.day for one in HUNDRED_DAYS.characters["Oda"]] == [2, *range(94, 101)]


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.integers(0, 4000))
def test_what_is_told_fits_its_budget_and_begins_with_what_matters(budget):
    told = recollect(HUNDRED_DAYS, WorldState(present=["Oda"]), budget_tokens=budget)
    texts = [section.text for section in told]
    assert section_tokens(told) <= budget
    assert len({section.key for section in told}) == len(told)
    if budget >= 200:
        assert "Day 100: Summary 100." in texts
        assert "Day 1, promise: Ada swore to return the bell." in texts
        assert "Oda remembers from day 100: She tired of eel 100." in texts


@pytest.mark.parametrize(
    ("again", "days"),
    [
        (("fact", "Oda's gate was locked"), [1]),
        (("fact", "Oda's gate is not locked."), [1, 2]),
        (("mystery", "Oda's gate is locked."), [1, 2]),
        (("fact", "The gate has locked Oda in."), [1, 2]),
    ],
)
def test_a_fact_that_is_said_again_keeps_its_first_day(again, days):
    memory = fold(fold(Memory(), day(1, ("fact", "Oda's gate is locked."))), day(2, again))
    assert [fact.day for fact in memory.facts] == days


def test_a_thread_that_the_scribe_closes_ends_its_promise_and_no_other():
    facts = [("promise", "Ada will return the silver bell."), ("mystery", "Who cast the bell?")]
    closed = Change(kind="thread", subject="Return the bell", before="open")
    memory = fold(fold(Memory(), day(1, *facts)), day(2, changes=[closed], events=[MEETING]))
    assert [fact.kind for fact in memory.facts] == ["mystery"]


def test_one_players_debt_is_not_anothers():
    debts = [("debt", f"{name} owes Oda five coins.") for name in ("Ada", "Bob")]
    closed = Change(kind="thread", subject="Ada owes Oda five coins", before="open")
    debts.append(("debt", "Oda owes Ada five coins."))
    memory = fold(fold(Memory(), day(1, *debts)), day(2, changes=[closed], events=[MEETING]))
    assert [fact.text for fact in memory.facts] == [text for _, text in debts[1:]]


def test_a_fact_that_reverses_an_old_one_is_kept():
    first = day(1, ("fact", "Oda does not trust Ada."), ("debt", "Ada owes Oda nine crowns."))
    second = day(2, ("fact", "Oda trusts Ada."), ("debt", "Oda owes Ada nine crowns."))
    assert [fact.day for fact in fold(fold(Memory(), first), second).facts] == [1, 1, 2, 2]


def test_a_thread_too_vague_to_be_one_promise_ends_none():
    facts = [("promise", f"Ada promised Oda {what}.") for what in ("a bell", "her silence")]
    closed = Change(kind="thread", subject="Ada's promise to Oda", before="open")
    memory = fold(fold(Memory(), day(1, *facts)), day(2, changes=[closed], events=[MEETING]))
    assert len(memory.facts) == 2


SOURCES = {
    1: evidence.terms(
        'Ada: I swear I\'ll bring your bell back by spring.\n"See you do," Oda says.'
    ),
    2: evidence.terms("麻桂香把账本推过来：“你欠我三两银子，冬至前得还。”"),
}


@pytest.mark.parametrize(
    ("claim", "event"),
    [
        ("Ada promised Oda to return the bell by spring.", 1),
        ("Ada killed Oda.", None),
        ("Ada and Oda", None),
        ("Oda sold the ferry to a stranger in spring.", None),
        ("小满欠麻桂香三两银子，要在冬至之前还清。", 2),
        ("麻桂香送给小满一把刀。", None),
    ],
)
def test_a_claim_cites_the_event_that_bears_it_out(claim, event):
    telling = evidence.telling(claim, ["Ada", "Oda", "麻桂香", "小满"])
    assert evidence.citation(telling, 1, SOURCES) == event
