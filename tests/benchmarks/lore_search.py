"""How long `lorebook_search` takes to index a large lorebook, and then to rank it.

python -m tests.benchmarks.lore_search
"""

import random
import statistics
import time

from engine.lore.book import LoreEntry
from engine.writing.lore.finding import Index, ranked

ENTRIES, WORDS_AN_ENTRY, VOCABULARY = 10_000, 80, 20_000


def main() -> None:
    chance = random.Random(1)
    words = ["".join(chance.choices("bdgklmnprtaeiou", k=7)) for _ in range(VOCABULARY)]
    # Zipf's law, so that the commonest words are in nearly every entry.
    text = chance.choices(
        words, [1 / n for n in range(1, VOCABULARY + 1)], k=ENTRIES * WORDS_AN_ENTRY
    )
    entries = [
        LoreEntry(title=words[n], content=" ".join(text[n::ENTRIES])) for n in range(ENTRIES)
    ]
    started = time.process_time()
    index = Index(entries)
    print(f"Indexing {ENTRIES:,} entries: {time.process_time() - started:.1f} s")
    times = []
    for at in range(0, 400, 4):
        started = time.process_time()
        ranked(" ".join(text[at : at + 4]), [index])
        times.append(1000 * (time.process_time() - started))
    print(f"A search: median {statistics.median(times):.0f} ms, most {max(times):.0f} ms")


if __name__ == "__main__":
    main()
