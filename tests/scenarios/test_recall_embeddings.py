"""Vectors help recall, and their absence stops nothing."""

import asyncio

import pytest

from engine.errors import PlayError
from engine.models.calls import Occasion
from engine.search import embedders, embedding
from engine.search.embedding import Embedding
from tests.support.evenings import DOWN, open_evenings
from tests.support.model_server import hashed_words
from tests.support.recalling import CONTEXT_TOKENS, asked, drift, exchange, search


async def test_a_providers_vectors_find_other_words_and_follow_a_change_of_model(tmp_path, logs):
    async with open_evenings(tmp_path, embeddings="small") as game:
        game.server.embedding = lambda text: hashed_words(text.replace("hound", "dog"))
        await exchange(game, "My hound limps.")
        for model in ("small", "large"):
            game.config = game.config.changed(embeddings=model)
            await game.restart()
            await exchange(game, "I row.")
            assert (await search(game, "dog"))[0] == "My hound limps."
            assert {row.embedder for row in await game.rows("passages")} >= {model}
        assert "small" not in {row.embedder for row in await game.rows("passages")}
        logged = [row for row in await game.rows("model_calls") if row.purpose == "embedding"]
        assert len(logged) == len(game.server.embedding_requests)


async def test_a_failing_embedder_is_left_alone_and_words_still_serve(tmp_path, logs):
    async with open_evenings(tmp_path, embeddings="small", context_tokens=CONTEXT_TOKENS) as game:
        game.server.embedding_failure = DOWN
        await exchange(game, "I bury the brass key under the walnut tree.")
        await drift(game)
        assert "walnut" in await asked(game, "Where is the brass key?")
        calls = len(game.server.embedding_requests)
        await asked(game, "Which tree was it?")
        assert len(game.server.embedding_requests) == calls


async def test_a_turn_does_not_wait_for_a_slow_embedder(monkeypatch):
    class Stuck:
        name, at_once, calls = "stuck", 1, 0

        async def embed(self, texts, occasion):
            self.calls += 1
            await asyncio.Event().wait()

    monkeypatch.setattr(embedding, "QUERY_SECONDS", 0.01)
    slow, occasion = Embedding(None, stuck := Stuck()), Occasion("embedding", "s", 1, None, ())
    assert await slow.of_query("Who?", occasion, patient=False) is None
    assert await slow.of_query("Where?", occasion, patient=False) is None
    assert stuck.calls == 1


async def test_a_local_model_names_the_extra_that_it_needs(game, monkeypatch):
    monkeypatch.setattr(embedders, "find_spec", lambda _: None)
    with pytest.raises(PlayError) as refusal:
        embedders.embedder_for(game.config.changed(embeddings="local"), game.engine.models)
    assert "`embeddings` extra" in refusal.value.remedy
