"""What a search and indexing cost as a chat grows.

    python -m tests.benchmarks.search_cost [--turns 1000 100000] [--vectors] [--database URL]

Words are drawn from 50,000 by Zipf's law, less the commonest 100, which stand for stop words. An
input has 8 of them and a reply 40. The database, if one is named, should be a scratch one.
"""

import argparse
import asyncio
import statistics
import tempfile
import time

import numpy as np

from engine.search import vectors
from engine.search.vectors import Vector
from engine.store.database import Database
from tests.support.shelves import NOON, Said, Shelf

WORDS = np.array([f"w{rank}x" for rank in range(100, 50_000)])
CUMULATIVE = np.cumsum(1 / np.arange(100, 50_000))
DIMENSIONS = 384
SEARCHES = 100


def prose(random: np.random.Generator, words: int) -> str:
    return " ".join(WORDS[CUMULATIVE.searchsorted(random.random(words) * CUMULATIVE[-1])])


def turn(random: np.random.Generator, number: int) -> list[Said]:
    at = NOON + 600 * number
    return [Said("Ada", prose(random, 8), at, "input"), Said("Oda", prose(random, 40), at)]


async def give_vectors(shelf: Shelf, random: np.random.Generator) -> None:
    while True:
        async with shelf.db.write() as tx:
            if not (lacking := await vectors.lacking(tx, shelf.name, "any", most=2000)):
                return
            made = {one.id: random.normal(size=DIMENSIONS) for one in lacking}
            await vectors.store(tx, shelf.name, "any", made)


async def searching(shelf: Shelf, words: int, vector: Vector | None = None) -> str:
    random, elapsed, spent = np.random.default_rng(words), [], []
    for _ in range(SEARCHES):
        query = f"What did Oda {prose(random, words)}?"
        started, used = time.perf_counter(), time.process_time()
        await shelf.search(query, top=10, vector=vector)
        elapsed.append(1000 * (time.perf_counter() - started))
        spent.append(1000 * (time.process_time() - used))
    return f"{statistics.median(elapsed):.1f} ms ({statistics.median(spent):.1f} of CPU)"


async def measure(db: Database, turns: int, with_vectors: bool) -> None:
    random, shelf = np.random.default_rng(turns), await Shelf.begin(db)
    await shelf.play([[Said("Oda", "The astrolabe is under the stairs.")]])
    script = [turn(random, number) for number in range(turns)]
    started, used = time.perf_counter(), time.process_time()
    await shelf.play(script)
    took, spent = time.perf_counter() - started, time.process_time() - used
    print(f"{turns:,} turns, planted and indexed in {took:.1f} s ({spent:.1f} of CPU)")
    used = time.process_time()
    for number in range(turns, turns + 56):
        await shelf.play([turn(random, number)])
    print(f"  one more turn, on average: {(time.process_time() - used) / 56 * 1000:.1f} ms of CPU")
    found = await shelf.texts(f"Where is the astrolabe, {WORDS[0]} {WORDS[1]}?")
    print(f"  a rare word of the first turn is found: {any('astrolabe' in one for one in found)}")
    print(f"  a question of 5 words: {await searching(shelf, 5)}")
    print(f"  a post of 60 words: {await searching(shelf, 60)}")
    if with_vectors:
        await give_vectors(shelf, random)
        vector = Vector("any", random.normal(size=DIMENSIONS))
        print(f"  a question with a vector: {await searching(shelf, 5, vector)}")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, nargs="+", default=[1000, 100_000])
    parser.add_argument("--vectors", action="store_true")
    parser.add_argument("--database", metavar="URL")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        db = await Database.open(options.database or f"sqlite:///{folder}/search.db")
        for turns in options.turns:
            await measure(db, turns, options.vectors)
        await db.close()


if __name__ == "__main__":
    asyncio.run(main())
