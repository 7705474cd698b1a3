"""Times `read_work` on generated scripts: python -m tests.benchmarks.canon_reading"""

import random
import time

from engine.canon.reading.work_reader import read_work
from engine.canon.work import Text

NAMES = [
    first + last for first in ("Al", "Be", "Cor", "Dun", "El") for last in ("na", "wick", "mer")
]
WORDS = ("the", "mill", "key", "river", "was", "under", "never", "told", "a", "storm", "late")


def game_script(number: int, lines: int) -> Text:
    chance = random.Random(number)
    cast = chance.sample(NAMES, 5)

    def line(at: int) -> str:
        if at % 50 == 0:
            return f"## Scene {at // 50 + 1}"
        if at % 20 == 0:
            return f"[{chance.choice(cast)} {chance.choice(['leaves', 'joins'])}]"
        return f"{chance.choice(cast)}: {' '.join(chance.choices(WORDS, k=10))}."

    return Text(f"{number}.txt", tuple(map(line, range(lines))))


def main() -> None:
    for files, lines in ((500, 200), (2000, 200), (1, 100_000)):
        texts = [game_script(number, lines) for number in range(files)]
        start = time.process_time()
        read_work(texts)
        print(f"{files:,} files of {lines:,} lines: {time.process_time() - start:.1f} s")


if __name__ == "__main__":
    main()
