"""Writes a chat as a SillyTavern `.jsonl` file. An imported message is kept as it came."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from engine.file_fields import Fields, plain_name
from engine.story.turns import Part
from engine.table.dice import with_result
from engine.tavern.chat import TavernChat, parse_message
from engine.tavern.chat_dates import write_date
from engine.tavern.chat_gathering import Gathered, Original, Sent, Take, Told
from engine.tavern.options import AuthorNote

Json = dict[str, Any]

# What a message holds of the swipe that is showing, as does `swipe_info` of each.
_OF_A_SWIPE = ("send_date", "gen_started", "gen_finished", "extra")
_THOUGHT = re.compile(r"\s*<(think|thinking|thought|reasoning)>(.*?)</\1>", re.I | re.DOTALL)


def write_chat(gathered: Gathered) -> tuple[bytes, int]:
    """The file, and how many messages it has. A big chat takes a while, so use a thread."""
    lines = [_header(gathered), *_messages(gathered)]
    text = "".join(
        f"{json.dumps(one, ensure_ascii=False, separators=(',', ':'))}\n" for one in lines
    )
    # SillyTavern ends the file with its last message.
    return text.removesuffix("\n").encode(), len(lines) - 1


def _header(gathered: Gathered) -> Json:
    """SillyTavern takes the first line for a header, so a file that had none gains one."""
    header = gathered.header or {
        "user_name": gathered.user_name,
        "character_name": gathered.character_name,
        "create_date": write_date(gathered.created_at),
        "chat_metadata": {},
    }
    before = TavernChat(header, ())
    changes: Json = {}
    if gathered.note != AuthorNote.from_tavern(before.metadata):
        changes |= gathered.note.for_tavern()
    if gathered.variables != before.variables:
        changes["variables"] = gathered.variables
    return _with(header, chat_metadata=_with(before.metadata, **changes)) if changes else header


def _messages(gathered: Gathered) -> Iterator[Json]:
    originals = gathered.originals
    by_input = {one.input_id: one for one in originals if one.input_id}
    by_turn = {one.node_id: one for one in originals if one.node_id}

    def following(original: Original | None) -> Iterator[Json]:
        """Hidden and empty messages are no part of the line, and go with the one before them."""
        for position in range(original.position + 1 if original else 0, len(originals)):
            if (one := originals[position]).input_id or one.node_id:
                return
            yield one.raw

    def of_players(inputs: list[Sent]) -> Iterator[Json]:
        for sent in inputs:
            original = by_input.get(sent.said.id)
            if sent.said.written:
                yield _input(sent, original)
            yield from following(original) if original else ()

    yield from following(None)
    for told in gathered.told:
        yield from of_players(told.inputs)
        if original := by_turn.get(told.first_take):
            yield _imported_reply(told, original)
            yield from following(original)
        else:
            yield from _reply(told)
    yield from of_players(gathered.unanswered)


def _input(sent: Sent, original: Original | None) -> Json:
    text = sent.said.written
    if original and parse_message(original.raw, original.position).text == text:
        return original.raw
    # Nothing else of an edited message is kept, as any of it may hold the old words.
    flags = {"is_user": True, "is_system": False}
    return {
        "name": sent.said.name,
        **flags,
        "send_date": write_date(sent.at),
        "mes": with_result(sent.said, text),
        "extra": {},
    }


def _reply(told: Told) -> Iterator[Json]:
    """A message for each part, or one for them all where there are swipes to hold."""
    take, flags = told.takes[told.chosen], {"is_user": False, "is_system": False}
    if len(told.takes) == 1:
        said = [(part.speaker, [part.written]) for part in take.parts]
    else:
        said = [(take.parts[0].speaker, _texts(told))]
    infos = list(map(_info, told.takes))
    for name, texts in said:
        if texts[told.chosen] or (any(texts) and told.inputs):
            swipes = {"swipe_id": told.chosen, "swipes": texts, "swipe_info": infos}
            yield {"name": name, **flags, "mes": texts[told.chosen], **infos[told.chosen], **swipes}


def _imported_reply(told: Told, original: Original) -> Json:
    raw, message = original.raw, parse_message(original.raw, original.position)
    known = len(message.swipes)
    if len(told.takes) == known and told.chosen == message.chosen:
        return raw
    fields = Fields(raw)
    listed = fields.get("swipe_info")
    infos = [
        dict(listed[at])
        if isinstance(listed, list)
        and at < min(known, len(listed))
        and isinstance(listed[at], dict)
        else _info(take)
        for at, take in enumerate(told.takes)
    ]
    infos[message.chosen] |= {name: fields.get(name) for name in _OF_A_SWIPE if fields.has(name)}
    texts, showing = _texts(told), _info(told.takes[told.chosen])
    showing |= {name: value for name, value in infos[told.chosen].items() if name in _OF_A_SWIPE}
    rest = {name: value for name, value in raw.items() if name not in _OF_A_SWIPE}
    swipes = {"swipe_id": told.chosen, "swipes": texts, "swipe_info": infos}
    return _with(
        rest,
        name=told.takes[told.chosen].parts[0].speaker,
        mes=texts[told.chosen],
        **showing,
        **swipes,
    )


def _texts(told: Told) -> list[str]:
    """A message has one name. Where others speak in its takes, each part says whose it is."""
    name = told.takes[told.chosen].parts[0].speaker

    def text(parts: Sequence[Part]) -> str:
        own = all(part.speaker == name for part in parts)
        return "\n\n".join(one.written if own else f"{one.speaker}: {one.written}" for one in parts)

    return [text(take.parts) for take in told.takes]


def _info(take: Take) -> Json:
    extra = {"type": "narrator"} if take.origin == "narration" else {}
    if reasoning := "\n\n".join(filter(None, map(reasoning_of, take.answers))):
        extra["reasoning"] = reasoning
    return {"send_date": write_date(take.at), "extra": extra}


def reasoning_of(answer: Json) -> str:
    tagged = _THOUGHT.match(answer.get("content") or "")
    apart = Fields(answer).text("stored_reasoning", "reasoning_content", "reasoning", "thinking")
    return apart or (tagged[2].strip() if tagged else "")


def _with(raw: Mapping[str, Any], /, **changes: object) -> Json:
    """Each change takes the place of its field, however the file spelled that."""
    spelled = {plain_name(name): name for name in changes}
    return {spelled.get(plain_name(name), name): value for name, value in raw.items()} | changes
