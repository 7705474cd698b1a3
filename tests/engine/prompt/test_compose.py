import itertools
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.prompt.compose import Brief, InputTooLong, compose, message_tokens
from engine.prompt.offers import Offer
from engine.prompt.transcript import EARLIER
from engine.story.inputs import Input
from engine.story.tree import Node
from engine.story.turns import Part, Prefix, Reply, Section, Turn

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)


class Chat:
    """Keeps the turns that composing makes, as the turn loop does."""

    def __init__(self, room_tokens, greeting="Crossing?"):
        self.room_tokens, self.prefix, self.turns = room_tokens, Prefix(), []
        self._keep([], greeting, ())

    def brief(self, text, current=()):
        return Brief(
            frame=[Section("frame", "Card", "Oda rows the ferry.")],
            closing=[Section("frame", "Rules", "Stay in character.")],
            offers=[Offer(current=current)],
            prefix=self.prefix,
            history=[turn for turn in self.turns if turn.node.depth >= self.prefix.history_from],
            depth=len(self.turns) + 1,
            inputs=[Input(1, "ada", "Ada", "message", text, "waiting")],
            with_options=True,
            room_tokens=self.room_tokens,
        )

    def play(self, text, reply, current=()):
        brief = self.brief(text, current)
        prompt = compose(brief)
        self.prefix = prompt.prefix
        self._keep(brief.inputs, reply, prompt.appended)
        return prompt

    def _keep(self, inputs, text, appended):
        depth = len(self.turns) + 1
        node = Node(depth, 1, depth - 1, "turn", depth, depth - 1, 1, None)
        reply = Reply(parts=(Part("Oda", 1, text),), origin="reply", appended=appended)
        self.turns.append(Turn(node, tuple(inputs), reply))


def text_of(prompt):
    return "\n".join(message["content"] for message in prompt.messages)


prose = st.builds(str.__mul__, st.sampled_from(["row ", "渡口。", "OK!\n"]), st.integers(1, 40))
facts = st.dictionaries(
    st.tuples(st.sampled_from(["state", "lore"]), st.sampled_from("abc")), prose
)
evenings = st.lists(st.tuples(prose, prose, facts), min_size=3, max_size=25)


@seeded
@given(evenings, st.integers(350, 2500), st.sampled_from(["Crossing?", ""]))
def test_each_request_fits_alternates_and_extends_the_last(evening, room_tokens, greeting):
    chat, last, last_reply = Chat(room_tokens, greeting), None, ""
    for text, reply, known in evening:
        prompt = chat.play(text, reply, [Section(*key, fact) for key, fact in known.items()])

        assert message_tokens(prompt.messages) == prompt.tokens <= room_tokens
        roles = [message["role"] for message in prompt.messages]
        assert roles == ["system", *["user", "assistant"] * (len(roles) // 2 - 1), "user"]
        assert all(message["content"] for message in prompt.messages)
        # An excerpt of a reply that was too long to send whole is sent only once.
        if last and last.prefix == prompt.prefix and last.messages[1]["content"] != EARLIER:
            answer = {"role": "assistant", "content": last_reply}
            assert prompt.messages[:-1] == [*last.messages, answer]
        last, last_reply = prompt, reply


@seeded
@given(evenings)
def test_the_last_word_on_each_fact_is_the_current_one(evening):
    chat = Chat(2000)
    for text, reply, known in evening:
        current = [Section(*key, f"{key} is {len(fact)}.") for key, fact in known.items()]
        prompt = text_of(chat.play(text, reply, current))
        for key, fact in known.items():
            assert prompt.rpartition(f"{key} is ")[2].startswith(f"{len(fact)}.")


def test_prefixes_change_rarely_and_keep_the_latest_turns():
    chat, prompts = Chat(6000), []
    for n in range(200):
        current = [Section("state", "time", f"Hour {n}"), Section("state", "place", "The quay")]
        prompts.append(chat.play("I row on. " * 10, f"Reply {n}. " + "She sings. " * 40, current))
        assert text_of(prompts[-1]).count("The quay") == 1
        assert all(f"Reply {m}." in text_of(prompts[-1]) for m in range(max(0, n - 6), n))
    assert 1 <= sum(a.prefix != b.prefix for a, b in itertools.pairwise(prompts)) <= 9


def test_the_least_important_sections_give_way_to_the_input():
    current = [Section("state", "time", "Dusk"), Section("lore", "1", "Eels. " * 200)]
    prompt = Chat(200).play("I row.", "Splash.", current)
    assert prompt.appended == (current[0],)
    assert prompt.messages[-1]["content"].endswith("Ada: I row.")


def test_an_input_that_can_never_fit_is_refused_by_name():
    with pytest.raises(InputTooLong, match="Ada"):
        Chat(200).play("row " * 500, "")


def test_a_withdrawn_section_is_gone_from_the_past_too():
    chat = Chat(2000)
    chat.play("I row.", "Splash.", [Section("lore", "1", "Eels bite.")])
    brief = chat.brief("I row on.")
    assert "Eels" in text_of(compose(brief))
    assert "Eels" not in text_of(compose(replace(brief, offers=[Offer(withdrawn=lambda _: True)])))


def test_a_note_and_a_continuation_come_last_and_are_not_kept():
    brief = Chat(2000).brief("I row.")
    noted = compose(replace(brief, note="Darker."))
    assert "Darker." in noted.messages[-1]["content"]
    assert noted.appended == ()

    continued = compose(replace(brief, note="Go on.", so_far="Oda"))
    so_far = {"role": "assistant", "content": "Oda"}
    assert continued.messages[:-1] == [*compose(brief).messages, so_far]


def test_lore_gives_way_to_the_summary_and_the_story_however_the_model_counts():
    chat = Chat(3000)
    lore = [Section("lore", str(n), f"Eel {n} bites. " * 30) for n in range(20)]
    current = [*lore, Section("earlier", "1", "They crossed."), Section("pinned", "1", "A key.")]
    prefixes = set()
    for _ in range(8):
        brief = replace(chat.brief("I row.", current), count=lambda text: len(text) // 2)
        prompt = compose(brief)
        chat.prefix = prompt.prefix
        chat._keep(brief.inputs, "She sings. " * 20, prompt.appended)
        prefixes.add(prompt.prefix)
        assert all(text in text_of(prompt) for text in ("They crossed.", "A key.", "Eel 0 "))
        assert "Eel 19 " not in text_of(prompt)
    assert len(prefixes) == 1
