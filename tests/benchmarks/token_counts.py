"""How near the count of tokens comes to real tokenizers', before and after it is corrected.

    python -m tests.benchmarks.token_counts [TOKENIZER...]

A tokenizer is a repository on the Hugging Face hub. For each text in ../shared, a chat under
English rules grows to 60 turns and reports its true sizes. The figures are the count over the true
one, for prompts of the same sizes from later in the text: the lowest and the highest.
"""

import json
import sys

from tokenizers import Tokenizer

from engine.models.counting import Calibration
from engine.models.request import Request, Usage
from engine.models.tokens import TOKENS_PER_MESSAGE, estimate_tokens
from engine.prompt.compose import MESSAGE_OVERHEAD_TOKENS
from engine.prompt.templates import render
from tests.support.corpus import SHARED

TOKENIZERS = ("HuggingFaceTB/SmolLM2-360M-Instruct", "FacebookAI/xlm-roberta-base")
TURNS = 60
TEMPLATE_TOKENS = 30


def texts() -> dict[str, list[str]]:
    """Each as messages."""
    folder = SHARED / "benchmarks"
    lines = (folder / "table-talk/episode.jsonl").read_text("utf-8").splitlines()
    english = pieces(" ".join(json.loads(line)["text"] for line in lines), 400)
    chinese = pieces((folder / "canon/sanguo-01-20.txt").read_text("utf-8"), 140)
    mixed = [(english, chinese)[n % 2][n] for n in range(min(len(english), len(chinese)))]
    return {"English": english, "Chinese": chinese, "Mixed": mixed}


def pieces(text: str, size: int) -> list[str]:
    return [text[start : start + size] for start in range(0, len(text), size)]


def prompts(messages: list[str]) -> list[list[str]]:
    rules = render("engine.world", "scribe")
    return [[rules, *messages[: 2 * turn + 1]] for turn in range(TURNS)]


def measure(tokenizer: Tokenizer, messages: list[str]) -> str:
    def true(prompt: list[str]) -> int:
        encoded = tokenizer.encode_batch(prompt, add_special_tokens=False)
        return sum(len(one) + TOKENS_PER_MESSAGE for one in encoded) + TEMPLATE_TOKENS

    known, changes = Calibration("model"), 0
    for prompt in prompts(messages):
        request = Request("model", [{"role": "user", "content": text} for text in prompt], 1)
        before = known.scale
        known.learn(request, Usage(true(prompt)), 0)
        changes += known.scale != before
    later = [*prompts(messages[2 * TURNS :])[10::10], *prompts(messages[4 * TURNS :])[10::10]]
    spans = []
    for count in (estimate_tokens, known.count()):
        ratios = [sum(count(t) + MESSAGE_OVERHEAD_TOKENS for t in one) / true(one) for one in later]
        spans.append(f"{min(ratios):.2f} to {max(ratios):.2f}")
    return f"before {spans[0]}, after {spans[1]}; changed in {changes} of {TURNS} turns"


if __name__ == "__main__":
    for name in sys.argv[1:] or TOKENIZERS:
        for language, messages in texts().items():
            print(f"{name}, {language}: {measure(Tokenizer.from_pretrained(name), messages)}")
