import json

from tests.support.table import card_file
from tests.support.tavern_chats import CARD, HEADER, jsonl, lines_of, oda, wren

IMPORT = ("chat", "import", "old.jsonl", "--card", "card.json", "--name", "Old", "--no-model")
LINES = [
    HEADER,
    oda("Fare?", send_date="2023-05-08T13:56:00.000Z"),
    wren("The walnut tree is a secret.", is_system=True),
    wren("I bury the brass key under the walnut tree."),
    oda("An otter.", swipes=["A heron.", "An otter."], swipe_id=1),
    wren("我把铜钥匙埋在核桃树下。"),
    oda("The smith is called Bramwell.") | {"name": "Tam"},
    oda("Hidden again.", is_system=True),
    wren("My sister keeps bees."),
]


def firsts(outcome) -> list[list[int]]:
    assert outcome.code == 0, outcome.err
    return [json.loads(line)["messages"][:1] for line in outcome.out.splitlines()]


def test_each_line_gets_the_positions_of_the_file(greenroom, folder, request):
    (folder / "old.jsonl").write_bytes(jsonl(*LINES))
    (folder / "card.json").write_bytes(card_file(CARD)[1])
    assert greenroom(*IMPORT).code == 0
    asked = {
        "Where is the brass key?": [2],
        "": [],
        "Hello!": [],
        "Was there an otter?": [3],
        "Was there a heron?": [],
        "铜钥匙在哪里？": [4],
        "Who keeps bees?": [7],
        "tree": [2],
        "nice tree": [],
    }
    done = greenroom("recall", "Old", "--top", "3", "--json", answers=asked)
    assert firsts(done) == list(asked.values())
    readable = greenroom("recall", "old", piped=b"\xff Who is the smith?")
    assert "#5 [8 May 2023] Tam: The smith is called Bramwell." in readable.out
    unknown = greenroom("recall", "Old", "--server", "7", "--json", answers=["Who?"])
    assert (unknown.code, unknown.out) == (1, "")

    request.getfixturevalue("with_model")
    request.getfixturevalue("models").lead.will_say("A comet passes.")
    assert greenroom("play", "--chat", "Old", answers=["I tune the zither."]).code == 0
    assert greenroom("chat", "export", "Old", "--format", "tavern", "--to", "new.jsonl").code == 0
    texts = [line["mes"] for line in lines_of((folder / "new.jsonl").read_bytes())[1:]]
    later = ["Who keeps bees?", "Who tuned the zither?", "When did the comet pass?"]
    found = [texts[at] for (at,) in firsts(greenroom("recall", "Old", "--json", answers=later))]
    assert found == ["My sister keeps bees.", "I tune the zither.", "A comet passes."]
