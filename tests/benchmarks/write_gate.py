"""How often the write gate misses a request, and how often it imagines one.

python -m tests.benchmarks.write_gate [--errors]
"""

import sys
from pathlib import Path

from engine.writing.lore.requests import request_in

FOLDER = Path(__file__).parents[1] / "engine" / "writing" / "lore"


def judged(name: str) -> list[tuple[str, set[str], set[str]]]:
    """Each phrase, what it asks for, and what the gate takes it to ask for."""
    rows = []
    for line in (FOLDER / f"requests_{name}.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            label, _, text = line.partition(" ")
            request = request_in(text)
            rows.append((text, set(label) - {"-"}, set("w" * request.write + "d" * request.delete)))
    return rows


def main() -> None:
    for name in ("tuned", "unseen"):
        rows = judged(name)
        requests = sum(bool(meant) for _, meant, _ in rows)
        missed = [text for text, meant, found in rows if meant - found]
        imagined = [text for text, meant, found in rows if found and not meant]
        overreach = [text for text, meant, found in rows if meant and found - meant]
        print(
            f"{name}: missed {len(missed)} of {requests} requests, let through {len(imagined)} of"
            f" {len(rows) - requests} others, and allowed the wrong change for {len(overreach)}"
        )
        if "--errors" in sys.argv:
            print(*missed, *imagined, *overreach, sep="\n")


if __name__ == "__main__":
    main()
