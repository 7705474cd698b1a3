"""`/inspect`."""

from bot.commands.kit import Context, command
from bot.commands.views import Answer, View, bullets
from engine.canon.recall.source import is_of_canon
from engine.memory.recall import is_of_recall
from engine.models.calls import Call
from engine.play.inspection import inspect


@command("inspect")
async def inspect_(context: Context) -> Answer:
    """For hosts: the last prompt by section, and why lore and memories are in it"""
    found = await inspect(context.engine, context.seat)
    prompt = found.prompt
    canon = [f"{what}: {why}" for what, why in prompt.reasons if is_of_canon(what)]
    reasons = [
        f"{what}: {why}"
        for what, why in prompt.reasons
        if not (is_of_recall(what) or is_of_canon(what))
    ]
    recalled = [f"{what}: {why}" for what, why in prompt.reasons if is_of_recall(what)]
    fields = [
        (
            "Sections, in tokens",
            bullets([f"{name}: {tokens:,}" for name, tokens in prompt.outline]),
        ),
        ("Lore and memory, and why", bullets(reasons) or "No entry fired."),
        ("Recalled, and why", bullets(recalled)),
        ("Canon", bullets(canon)),
        ("Latest calls", bullets([_call(call) for call in found.calls])),
        ("The scribe's warnings", bullets(found.scribe_warnings)),
    ]
    whole = [f"===== {m['role']} =====\n{m['content']}" for m in prompt.messages]
    return View(
        f"About {prompt.tokens:,} tokens went to {prompt.model}, with {prompt.reply_tokens:,} kept"
        f" for the reply, in a context of {prompt.context_tokens:,}.",
        title=f"The last prompt, for {prompt.speaker}" if prompt.speaker else "The last prompt",
        fields=[(name, text) for name, text in fields if text],
        file=("prompt.txt", "\n\n".join(whole)),
    )


def _call(call: Call) -> str:
    about = "about " if call.estimated else ""
    ending = "" if call.outcome == "stop" else f" ({call.outcome})"
    return (
        f"{call.purpose}{ending}: {about}{call.prompt_tokens:,} in, {call.cached_tokens:,} cached,"
        f" {call.completion_tokens:,} out, {call.milliseconds / 1000:.1f} s"
    )
