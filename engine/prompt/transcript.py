"""How turns are spelled out for a model."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from engine.prompt.panels import without_panels
from engine.story.inputs import Input
from engine.story.turns import Reply, Section

SUMMARY = "earlier"
# A section of one of these kinds is wrapped in a tag of that name.
TAGS = (
    *(SUMMARY, "character", "players", "acquaintance", "memory", "chapters", "pinned"),
    *("state", "lore", "day", "chapter", "canon", "recalled", "whispered", "manner", "dice"),
    "note",
)
OPENING = "[Start a new chat]"
EARLIER = "[Earlier text is left out]"
SILENCE = "[No player spoke]"
PANEL_ALONE = "[A status panel was shown]"
_OUT_OF_STORY = ("assist", "direction")
_ASIDE = " (out of character)"

_TAG_START = re.compile(rf"<(?=\s*+/?\s*+(?:{'|'.join(TAGS)}|options)\b)", re.IGNORECASE)


def as_text(text: str) -> str:
    """Keep someone's words from opening one of our tags, or a line of another speaker's."""
    return "\n  ".join(_TAG_START.sub("‹", text).splitlines())


def spoken_lines(inputs: Iterable[Input]) -> str:
    return "\n".join(
        as_text(f"{said.name}{_ASIDE * (said.kind in _OUT_OF_STORY)}: {said.text}")
        for said in inputs
        if said.text
    )


def prose_of(reply: Reply) -> str:
    return "\n\n".join(filter(None, (without_panels(part.text) for part in reply.parts)))


def spoken_reply(reply: Reply, *, with_panels: bool = False) -> str:
    """With the name of any speaker in an ensemble, or in a group's imported chat."""
    named, of_many = reply.origin != "narration", reply.audience is not None
    return "\n\n".join(
        f"{part.speaker}: {text}" if named and (of_many or part.card_id is None) else text
        for part in reply.parts
        for text in [part.text if with_panels else without_panels(part.text)]
    )


def tagged(sections: Sequence[Section]) -> list[str]:
    ordered = sorted(sections, key=lambda section: (TAGS.index(section.kind), section.order))
    return [
        "\n".join([f"<{kind}>", *(section.text for section in group), f"</{kind}>"])
        for kind, group in groupby(ordered, lambda section: section.kind)
    ]


def user_message(
    sections: Sequence[Section], inputs: Sequence[Input], speaker: str = "", *, begun: bool = False
) -> str:
    """Until the story has `begun`, a turn with no inputs is its opening."""
    words = (spoken_lines(inputs) or SILENCE) if inputs or begun else OPENING
    if sections and speaker:
        # Without this, a small model answers a block of notes with notes of its own.
        moves = with_moves(inputs)
        whom = "any other player" if moves else "a player"
        words = f"Now write {speaker}'s reply{moves}, and nothing for {whom}:\n{words}"
    return "\n\n".join([*tagged(sections), words])


def cued_message(
    sections: Sequence[Section], inputs: Sequence[Input] | None, speaker: str, *, begun: bool
) -> str:
    """In an ensemble, where every message ends by naming who replies.

    `inputs` is None for the later speakers of a reply, who follow the one before.
    """
    words = [] if inputs is None else [user_message((), inputs, begun=begun)]
    moves = with_moves(inputs or ())
    cue = as_text(f"[Now write {speaker}'s reply{moves}, and nothing for anyone else]")
    return "\n\n".join([*tagged(sections), *words, cue])


def with_moves(inputs: Sequence[Input]) -> str:
    """A cue must not forbid what a player has just asked for."""
    names = dict.fromkeys(said.name for said in inputs if said.kind == "assist" and said.text)
    return as_text(f", with the move that {' and '.join(names)} asked for") if names else ""


def assistant_message(reply: Reply, *, with_options: bool) -> str:
    text = prose_of(reply) or (reply.text.strip() and PANEL_ALONE)
    if not (with_options and reply.options):
        return text
    return f"{text}\n\n{options_block(reply.options)}".lstrip()


def options_block(options: Iterable[str]) -> str:
    return "\n".join(["<options>", *options, "</options>"])
