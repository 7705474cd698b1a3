"""What the lead answered, as a reply to store and to show."""

from dataclasses import dataclass
from typing import Any

from engine.errors import PlayError
from engine.locales import tr
from engine.models.request import Completion
from engine.names import name_key
from engine.play.stage import Draft, joined
from engine.play.take import Prepared, Take
from engine.prompt.clean import Cleaned, split_options, tidy_options, without_echoes
from engine.prompt.panels import split_panels
from engine.prompt.transcript import TAGS
from engine.story.turns import Finish, Part, Reply
from engine.tavern.scripts import Placement
from engine.tavern.shown import shown_text, without_thoughts
from engine.tavern.tools import folded

_SHORTEST_REPEAT = 60
_THOUGHTS = ("reasoning_content", "reasoning", "thinking")


class Stopped(PlayError):
    def __init__(self) -> None:
        super().__init__(tr("Stopped before the reply began."))


class NothingLeft(PlayError):
    def __init__(self) -> None:
        super().__init__(
            tr("The model wrote nothing of its own: only notes, or a player's lines or decisions.")
        )


@dataclass(frozen=True, slots=True)
class Finished:
    reply: Reply
    message: dict[str, Any]
    """The model's own, and under `stored_reasoning` its thought after regex scripts."""


def finished(take: Take, prepared: Prepared, draft: Draft, answer: Completion) -> Finished:
    """Blocks while regex scripts run."""
    sitting, forms = prepared.sitting, prepared.forms
    whole = folded(answer.text, answer.calls, prepared.protocols)
    cleaned = draft.cleaned(whole.text, complete=answer.finish == "stop")
    finish: Finish = "stop" if cleaned.overran else answer.finish
    if preset := sitting.kit.exact:
        # A preset's scripts may be waiting for its thinking tags, so they are still in the text.
        cut = answer.finish == "stopped" or cleaned.cut
        raw = cleaned.text if cut or answer.calls else str(answer.message.get("content", ""))
        raw = without_echoes(raw, but=_own_tags(prepared)) if prepared.extras else raw
        postfix = preset.text("continue_postfix")
        written = forms.stored_reply(raw, prepared.so_far, postfix)
        shown = _shown(prepared, written, complete=answer.finish == "stop")
        empty = not (shown.text and raw.strip())
        options = shown.options or cleaned.options
    else:
        written = forms.stored(joined(prepared.so_far, cleaned.text), Placement.AI)
        shown = _shown(prepared, written, complete=True)
        empty = not (shown.text and (cleaned.text or (prepared.so_far and cleaned.options)))
        options = cleaned.options or shown.options
    if empty or not any(split_panels(shown.text)):
        raise Stopped if finish == "stopped" else NothingLeft
    if len(written) >= _SHORTEST_REPEAT and name_key(written) in map(name_key, prepared.earlier):
        finish = "repeat"
    stored = None if written == shown.text else written
    options = () if cleaned.overran else options or tidy_options(whole.options)
    for shape in filter(None, (offer.shape_options for offer in prepared.offers)):
        options = shape(options)
    reply = Reply(
        parts=(Part(draft.speaker, sitting.card_id, shown.text, stored),),
        options=() if sitting.settings.options == "never" else options,
        origin=take.origin,
        finish=finish,
        appended=prepared.prompt.appended,
        prefix=prepared.prompt.prefix,
    )
    message = dict(answer.message)
    if thought := whole.reasoning or next(filter(None, map(message.get, _THOUGHTS)), ""):
        stored_thought = forms.stored_reasoning(thought)
        if whole.reasoning or stored_thought != thought.strip():
            message["stored_reasoning"] = stored_thought
    return Finished(reply, message)


def _own_tags(prepared: Prepared) -> set[str]:
    """Those of our tags that the preset, the card or the story has a use for too."""
    texts = [m["content"] for m in prepared.request.messages if m["content"] != prepared.extras]
    return {tag for tag in TAGS if any(f"<{tag}>" in text for text in texts)}


def _shown(prepared: Prepared, written: str, *, complete: bool) -> Cleaned:
    """A script that leaves nothing for Discord to show is passed over."""
    kit = prepared.sitting.kit
    for_browser = prepared.forms.has_scripts or kit.exact is not None
    for text in (prepared.forms.displayed(written, Placement.AI), written):
        text = without_thoughts(text) if kit.exact else text
        text, options = split_options(text, complete=complete)
        if text := shown_text(text, for_browser=for_browser):
            break
    return Cleaned(text, options, overran=False)
