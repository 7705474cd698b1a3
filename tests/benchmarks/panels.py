"""How well status blocks and talk about the task are recognised, and what that costs."""

import json
import time
from collections.abc import Callable
from pathlib import Path

from engine.prompt.agency import Guard
from engine.prompt.clean import clean
from engine.prompt.panels import prose_so_far, split_panels, without_panels
from engine.writing.merging import merged

FIXTURES = Path(__file__).parents[1] / "fixtures"
PROSE = 'Oda ties up the boat, and looks at the sky. "Rain by dusk," she says.\n\n'
REPLY = PROSE * 25 + "<status>\nTime: dusk\nHP: 9/10\nAda: tired\n</status>"
AWKWARD = ("<status>", "<a>", "```\n", "HP: 1/2\n", "Status\n", "| a ", "---\n", "\n", "Let me ")
AWKWARD += ("<status>a</status>", "<details>", "<!--", "a: b\n\n", "我先", "`a", '"a" ', "Done. ")
AWKWARD += ("```\na: b" + "\n" * 23_000 + "x", "a: b, ", "[a|b]", " a:\n  b:\n")
WORK: dict[str, Callable[[str], object]] = {
    "split": split_panels,
    "streamed": prose_so_far,
    "merged": lambda text: merged("", [text, text]),
}


def rates(name: str, label: str, finds: Callable[[str], bool]) -> None:
    cases = [json.loads(line) for line in (FIXTURES / name).read_text("utf-8").splitlines()]
    for part in ("seen", "unseen"):
        for truth, what in ((True, "found"), (False, "mistaken")):
            texts = [one["text"] for one in cases if (one["part"], one[label]) == (part, truth)]
            print(f"{label}, {part}: {what} {sum(map(finds, texts))} of {len(texts)}")


def milliseconds(work: Callable[[str], object], text: str) -> float:
    started = time.process_time()
    work(text)
    return (time.process_time() - started) * 1000


def main() -> None:
    rates("panels/blocks.jsonl", "panel", lambda text: bool(split_panels(PROSE + text)[1]))
    story = PROSE.strip()
    print("In a round before the story:")
    rates("merging/talk.jsonl", "talk", lambda text: merged("", [text, story]) == story)
    print("As the last round's first paragraph:")
    rates(
        "merging/talk.jsonl", "talk", lambda text: merged("", ["", f"{text}\n\n{story}"]) == story
    )
    for name, reply in (("prose", PROSE * 25), ("panels", REPLY)):
        history = [f"She counts, and gets {n}. {reply}" for n in range(200)]
        cold = sum(milliseconds(without_panels, one) for one in history)
        print(f"200 uncached replies of {name}: {cold:.1f} ms")
    cleaned = {"cleaned": lambda text: clean(text, speaker="Oda", guard=Guard(["Ada"]))}
    for name, work in (WORK | cleaned).items():
        usual = min(milliseconds(work, REPLY) for _ in range(9))
        worst, unit = max((milliseconds(work, one * (24_000 // len(one))), one) for one in AWKWARD)
        print(f"{name}: {usual:.2f} ms for {len(REPLY)} characters; {worst:.0f} ms for {unit!r}")


if __name__ == "__main__":
    main()
