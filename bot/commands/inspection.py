"""`/inspect`."""

import re

from bot.commands.kit import Context, command
from bot.commands.views import Answer, View, bullets
from engine.canon.recall.source import is_of_canon
from engine.locales import tr, trc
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
        f"{trc('inspection', what)}: {trc('inspection', why)}"
        for what, why in prompt.reasons
        if not (is_of_recall(what) or is_of_canon(what))
    ]
    recalled = [
        f"{trc('inspection', what)}: {trc('inspection', why)}"
        for what, why in prompt.reasons
        if is_of_recall(what)
    ]
    fields = [
        (
            tr("Sections, in tokens"),
            bullets([f"{_section(name)}: {tokens:,}" for name, tokens in prompt.outline]),
        ),
        (tr("Lore and memory, and why"), bullets(reasons) or tr("No entry fired.")),
        (tr("Recalled, and why"), bullets(recalled)),
        (tr("Canon"), bullets(canon)),
        (tr("Latest calls"), bullets([_call(call) for call in found.calls])),
        (tr("The scribe's warnings"), bullets(found.scribe_warnings)),
    ]
    whole = [f"===== {m['role']} =====\n{m['content']}" for m in prompt.messages]
    return View(
        tr(
            "About {tokens:,} tokens went to {model}, with {reply_tokens:,} kept for the reply, in"
            " a context of {context_tokens:,}.",
            tokens=prompt.tokens,
            model=prompt.model,
            reply_tokens=prompt.reply_tokens,
            context_tokens=prompt.context_tokens,
        ),
        title=tr("The last prompt, for {speaker}", speaker=prompt.speaker)
        if prompt.speaker
        else tr("The last prompt"),
        fields=[(name, text) for name, text in fields if text],
        file=("prompt.txt", "\n\n".join(whole)),
    )


def _section(name: str) -> str:
    if history := re.fullmatch(r"History \((\d+) messages\)", name):
        return tr("History ({count} messages)", count=history[1])
    return trc("inspection", name)


def _call(call: Call) -> str:
    tokens_in = f"{call.prompt_tokens:,}"
    ending = "" if call.outcome == "stop" else f" ({call.outcome})"
    return tr(
        "{purpose}: {tokens_in} in, {cached:,} cached, {tokens_out:,} out, {seconds:.1f} s",
        purpose=trc("purpose of a call", call.purpose) + ending,
        tokens_in=tr("about {tokens}", tokens=tokens_in) if call.estimated else tokens_in,
        cached=call.cached_tokens,
        tokens_out=call.completion_tokens,
        seconds=call.milliseconds / 1000,
    )
