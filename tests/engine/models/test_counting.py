import random

import pytest

from engine.config import Config
from engine.models.calls import Models, Occasion
from engine.models.counting import Calibration
from engine.models.provider import Provider
from engine.models.request import ModelError, Request, Tool, Usage
from engine.models.tables import model_calls
from engine.models.tokens import estimate_tokens
from engine.store.database import Database
from tests.support.databases import database_url
from tests.support.evenings import before_each_statement
from tests.support.model_server import Script

ENGLISH = "Oda leaned on her pole, and the river went by under the boat. "
CHINESE = "老船夫看了看天色，慢慢摇头，今晚河水太急。"
OCCASION = Occasion("reply", "server", 1, None, [])


def true_count(text, per_character=0.7):
    chinese = sum(character > "\x7f" for character in text)
    return round(chinese * per_character + (len(text) - chinese) / 4.3)


def chat(sentence, turns=60):
    """A growing prompt, under rules in English."""
    return [ENGLISH * 40 + sentence * 8 * turn for turn in range(turns)]


def request_of(text, **fields):
    return Request("lead", [{"role": "user", "content": text}], 100, **fields)


def taught(texts, report=lambda tokens: tokens, count=true_count, usage=Usage, **fields):
    """The counter that these prompts lead to, and how often it changed."""
    known, changes = Calibration("lead"), 0
    for text in texts:
        before = known.scale
        known.learn(request_of(text, **fields), usage(report(count(text) + 30)), 0)
        changes += known.scale != before
    return known.count(), changes


@pytest.mark.parametrize("per_character", [0.7, 2.2])
def test_each_kind_of_text_is_fitted_with_a_margin_and_then_stays(per_character):
    def count(text):
        return true_count(text, per_character)

    noise = random.Random(1)
    texts = (chat(CHINESE) + chat(ENGLISH)) * 3
    counter, changes = taught(texts, lambda n: round(n * noise.uniform(0.99, 1.01)), count)
    for text in (ENGLISH * 100, CHINESE * 100, (ENGLISH + CHINESE) * 100):
        assert 1 <= counter(text) / count(text) < 1.09
    assert changes < 10


@pytest.mark.parametrize("sentence", [ENGLISH, CHINESE], ids=["English", "Chinese"])
@pytest.mark.parametrize(
    "nonsense",
    [
        {"report": lambda _: 0},
        {"report": lambda _: 1_500},
        {"report": lambda tokens: 1_500 + tokens % 40},
        {"report": lambda tokens: tokens * 10},
        {"report": lambda tokens: tokens // 10},
        {"usage": lambda tokens: Usage(tokens, estimated=True)},
        {"schema": {"type": "object"}},
    ],
)
def test_nonsense_teaches_nothing(sentence, nonsense):
    assert taught(chat(sentence), **nonsense)[1] == 0


@pytest.mark.parametrize("sentence", [ENGLISH, CHINESE], ids=["English", "Chinese"])
@pytest.mark.parametrize(
    "fault",
    [
        lambda tokens: min(tokens, 2_048 - tokens % 150),  # Cut short, at a message
        lambda tokens: tokens - 500 * (tokens % 3 == 0),  # A cached system prompt is left out
        lambda tokens: tokens * 3 // 2 if 3_000 < tokens < 3_130 else tokens,
    ],
)
def test_faulty_reports_among_honest_ones_are_passed_over(sentence, fault):
    counter, _ = taught(chat(sentence) * 2, fault)
    longest = chat(sentence)[-1]
    assert 1 <= counter(longest) / true_count(longest) < 1.09


@pytest.mark.parametrize("tokens_for_tools", [400, 600, 900])
def test_a_lead_with_tools_still_teaches(tokens_for_tools):
    tools = [Tool(f"tool_{n}", ENGLISH * 3, {"type": "object"}) for n in range(12)]
    texts = chat(CHINESE)
    counter, _ = taught(texts, lambda tokens: tokens + tokens_for_tools, tools=tools)
    assert 1 <= counter(texts[-1]) / true_count(texts[-1]) < 1.15


@pytest.fixture
async def models(server, tmp_path):
    db = await Database.open(database_url(tmp_path))
    provider = Provider(Config(_env_file=None, base_url=server.url))
    yield Models(provider, db)
    await provider.close()
    await db.close()


async def test_a_count_is_learned_across_restarts_and_read_once(models):
    for text in chat(ENGLISH)[::12]:
        await Models(models.provider, models.db).call(request_of(text), OCCASION)
    restarted, text = Models(models.provider, models.db), ENGLISH * 100
    assert len(text) / 4 <= (await restarted.counter("lead"))(text) < estimate_tokens(text)
    assert (await restarted.counter("another"))(text) == estimate_tokens(text)
    with before_each_statement(pytest.fail):
        await restarted.counter("lead")


async def test_embeddings_come_in_order_and_are_logged_as_calls(server, models):
    server.embedding = lambda text: [len(text), 1]
    assert await models.embed("small", ["river", ""], OCCASION) == [[5, 1], [1, 1]]
    server.embedding = lambda text: [1] * len(text)
    with pytest.raises(ModelError):
        await models.embed("small", ["river", "eel"], OCCASION)
    server.embedding_failure = Script(status=404, error="No such model")
    with pytest.raises(ModelError):
        await models.embed("small", ["river"], OCCASION)
    async with models.db.read() as tx:
        logged = [(row.outcome, row.prompt_tokens) for row in await tx.rows(model_calls.select())]
    assert logged == [("stop", 2), ("broken", 0), ("no_model", 0)]
