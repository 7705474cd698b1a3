"""A revised part's stored text, which prompts and exports have in place of what is shown."""

from collections.abc import Sequence

from engine.prompt.clean import split_options
from engine.prompt.transcript import options_block
from engine.prompt.update_blocks import update_blocks
from engine.story.turns import Part
from engine.writing.revising.forms import changed_alike


def stored_once_revised(part: Part, text: str, options: Sequence[str] | None) -> str | None:
    """It keeps its markup if the change can be made there too, and always its variable updates.

    `options` is None if they have not changed.
    """
    if part.stored is None:
        return None
    stored = part.stored if text == part.text else changed_alike(part.text, text, part.stored)
    offered = split_options(part.stored)[1]
    if stored is None:
        stored = "\n\n".join([text, *update_blocks(part.stored)])
    elif options is None or not offered:
        return stored
    if offered:
        stored = with_options(split_options(stored)[0], offered if options is None else options)
    return None if stored == text else stored


def with_options(text: str, options: Sequence[str]) -> str:
    block = ["", options_block(options)] if options else []
    return "\n".join([text.rstrip(), *block])
