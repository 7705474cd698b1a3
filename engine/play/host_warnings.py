"""What a host should know of a turn that went through, said once for each branch."""

from collections.abc import Iterator, Mapping

from engine.files import quoted
from engine.locales import tr
from engine.models.request import Completion
from engine.models.tokens import fewest_tokens
from engine.play.core import Core
from engine.play.take import Prepared
from engine.story import branches, outbox
from engine.story.branches import Branch


async def warn_of_turn(core: Core, branch: Branch, prepared: Prepared, answer: Completion) -> None:
    await _warn(core, branch, dict(_faults(prepared, answer)))


def _faults(prepared: Prepared, answer: Completion) -> Iterator[tuple[str, str]]:
    for name in prepared.forms.stopped:
        text = tr(
            "For the host: the regex script {name} ran too long, and was skipped.",
            name=quoted(name),
        )
        yield f"script {name}", text
    for limit in sorted(prepared.forms.scope.allowance.passed):
        text = tr(
            "For the host: this chat's macros passed the limit of {limit}, and were cut short.",
            limit=tr(limit),
        )
        yield f"macros {limit}", text
    read = answer.usage.prompt_tokens
    # No server has a context below 1,024 tokens: a smaller count is just a wrong one.
    if answer.usage.estimated or read < 1024:
        return
    if read < sum(fewest_tokens(message["content"]) for message in prepared.prompt.messages):
        yield (
            "prompt cut",
            tr(
                "For the host: the model's server read only {read:,} tokens of a prompt of about"
                " {tokens:,}, so the character is missing part of its card or story. The bot's"
                " operator should raise that server's context size, or lower"
                " `GREENROOM_CONTEXT_TOKENS` to match it.",
                read=read,
                tokens=prepared.prompt.tokens,
            ),
        )


async def warn_of_context(core: Core, branch: Branch, prepared: Prepared) -> None:
    text = tr(
        "For the host: the model cannot read as much as the preset sends, so that reply took more"
        " than one call. `/chat preset set context {context_tokens}` avoids it.",
        context_tokens=prepared.context_tokens,
    )
    await _warn(core, branch, {"preset context": text})


async def warn_of_tools(core: Core, branch: Branch, why: str) -> None:
    text = tr("For the host: the model wrote without its tools, as {why}.", why=why)
    await _warn(core, branch, {"lead tools": text})


async def _warn(core: Core, branch: Branch, by_topic: Mapping[str, str]) -> None:
    for topic, text in by_topic.items():
        async with core.db.write() as tx:
            if await branches.get_branch(tx, branch.id):
                await outbox.warn_once(tx, branch.id, topic, text)
