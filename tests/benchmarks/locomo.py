"""Evidence recall on LoCoMo, leaving out one conversation at a time.

    python -m tests.benchmarks.locomo [--embeddings [MODEL]] [--cache FILE] [--fit]

Each conversation's questions go through the gate and `search`, with weights that were fitted on the
other four. The features were chosen with all five in view, so unseen chats may score a little less.
`--fit` then fits on all five, and rewrites the weights that Greenroom ships.
"""

import argparse
import asyncio
import json
import shelve
from collections.abc import MutableMapping, Sequence
from contextlib import nullcontext
from datetime import UTC

import numpy as np

from engine.search import candidates, features, gate, ranking, vectors
from engine.search.embedders import USUAL_LOCAL_MODEL, LocalEmbedder
from engine.search.embedding import embedded_text
from engine.search.matching import Matching
from engine.search.query import Query
from engine.search.ranking import Ranker
from engine.search.vectors import Vector
from engine.search.view import View
from engine.store.database import Database
from tests.benchmarks.locomo_chats import Conversation, load
from tests.benchmarks.locomo_fitting import Example, fit

CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}
Asked = dict[str, Vector]


async def embed(chats: Sequence[Conversation], model: str, cache: MutableMapping) -> Asked:
    """Give every passage its vector, and return those of the questions."""
    embedder = LocalEmbedder(model)

    async def vector_of(text: str):
        if (key := f"{model} {text}") not in cache:
            (cache[key],) = await embedder.embed([text], None)
        return cache[key]

    for chat in chats:
        db, shelf = chat.shelf.db, chat.shelf.name
        async with db.read() as tx:
            lacking = await vectors.lacking(tx, shelf, model, most=chat.shelf.messages)
        made = {one.id: await vector_of(embedded_text(one)) for one in lacking}
        async with db.write() as tx:
            await vectors.store(tx, shelf, model, made)
    texts = [question.text for chat in chats for question in chat.questions]
    return {text: Vector(model, await vector_of(text)) for text in texts}


async def examples(chat: Conversation, asked: Asked) -> list[Example]:
    found = []
    async with chat.shelf.db.read() as tx:
        view = await View.of(tx, chat.shelf.head, None, None, None)
        for question in chat.questions:
            query, vector = Query.read(question.text), asked.get(question.text)
            pool = await candidates.gather(tx, chat.shelf.name, query, view, top=10, vector=vector)
            if pool:
                right = np.array([row.source_id in question.evidence for row in pool.rows])
                measured = features.measure(Matching(query, pool), UTC, vector)
                found.append(Example(measured, right / len(question.evidence)))
    return found


async def recalls(chat: Conversation, asked: Asked, ranker: Ranker) -> list[tuple[float, ...]]:
    """For each question: its category, recall at 5 and at 10, and the recall of what play tells."""
    found = []
    for question in chat.questions:
        text, hits = question.text, []
        if gate.calls_for_recall(text):
            hits = await chat.shelf.search(text, top=10, vector=asked.get(text), ranker=ranker)
        shares = (
            len(question.evidence & {hit.passage.source_id for hit in some})
            / len(question.evidence)
            for some in (hits[:5], hits, gate.worth_telling(text, hits))
        )
        found.append((question.category, *shares))
    return found


async def report(title: str, chats: Sequence[Conversation], asked: Asked) -> dict[str, float]:
    """Prints the figures, and returns the weights that all the conversations give."""
    learnt = {chat.name: await examples(chat, asked) for chat in chats}
    rows = {}
    for chat in chats:
        weights = fit([one for name, own in learnt.items() if name != chat.name for one in own])
        rows[chat.name] = np.array(await recalls(chat, asked, Ranker(weights, weights)))
    every = np.vstack(list(rows.values()))
    rows |= {name: every[every[:, 0] == number] for number, name in CATEGORIES.items()}
    print(f"\n{title:<30} questions  recall@5  recall@10  told in play")
    for name, own in (rows | {"all": every}).items():
        at_5, at_10, told = 100 * own[:, 1:].mean(axis=0)
        print(f"{name:<30} {len(own):>9} {at_5:>9.1f} {at_10:>10.1f} {told:>13.1f}")
    return fit([one for own in learnt.values() for one in own])


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--embeddings", nargs="?", const=USUAL_LOCAL_MODEL, metavar="MODEL")
    parser.add_argument("--cache", metavar="FILE", help="keeps the vectors between runs")
    parser.add_argument("--fit", action="store_true")
    options = parser.parse_args()
    model = options.embeddings or (USUAL_LOCAL_MODEL if options.fit else None)
    db = await Database.open("sqlite://")
    chats = await load(db)
    weights = {"by_words": await report("No embedding model", chats, {})}
    if model:
        with shelve.open(options.cache) if options.cache else nullcontext({}) as cache:
            asked = await embed(chats, model, cache)
        weights["with_vectors"] = await report(model, chats, asked)
    await db.close()
    if options.fit:
        ranking.WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    asyncio.run(main())
