"""`/chat privacy`: the notice, a player's export, and their erasure."""

from typing import Annotated, Literal

from bot.commands.kit import Arg, Context, action, command
from bot.commands.rewinding import confirm
from bot.commands.views import Answer, View
from engine.errors import PlayError
from engine.locales import tr, trn
from engine.play.privacy import requests
from engine.privacy import notice as notices
from engine.privacy.export_files import zipped


@command("chat privacy notice")
async def notice(context: Context) -> Answer:
    """What the bot keeps about you, for how long, and who gets your words"""
    config = context.engine.config
    if config.privacy_url:
        where = tr("This bot's privacy notice is at `{url}`", url=config.privacy_url)
        return View(f"{where}\n\n{notices.recipients(config)}", title=tr("Privacy"))
    return View(notices.notice(config), title=tr("Privacy"))


@command("chat privacy export")
async def export(context: Context) -> Answer:
    """Get a copy of all that the bot holds about you, in every server"""
    files = await requests.export(context.engine, context.seat, limit=context.upload_bytes)
    if context.upload_bytes is None:
        files = [zipped(files)]
    return View(
        tr("This is what is held about you, as text to read and as JSON."),
        footer=tr(
            "It leaves out other players' messages, the stories' secrets, and a shared story after"
            " your last turn in it."
        ),
        file=files[0],
        more_files=files[1:],
    )


@command("chat privacy erase")
async def erase(
    context: Context,
    where: Annotated[
        Literal["this server", "everywhere"] | None,
        Arg("This server, or every server and DM. In a DM it is everywhere"),
    ] = None,
) -> Answer:
    """Erase your messages, names, personas and memories for good. It asks first"""
    if context.seat.direct and where == "this server":
        raise PlayError(
            tr("A DM is in no server."),
            remedy=tr("Use this command in that server, or choose everywhere."),
        )
    everywhere = context.seat.direct or where == "everywhere"
    reach = await requests.reach(context.engine, context.seat, everywhere=everywhere)
    lines = [
        tr("This erases your data in every server and DM, for good.")
        if everywhere
        else tr("This erases your data in this server and in DMs with its cards, for good.")
    ]
    if reach.alone:
        lines.append(
            trn(
                "{count} chat that was yours alone is deleted whole.",
                "{count} chats that were yours alone are deleted whole.",
                reach.alone,
            )
        )
    if reach.shared:
        lines.append(
            trn(
                "{count} shared chat goes on without your messages and the replies to them.",
                "{count} shared chats go on without your messages and the replies to them.",
                reach.shared,
            )
        )
        lines.append(
            tr(
                "Your name and your distinctive words leave the rest of the story too. What others"
                " typed, and what became part of the world, stays. So may your name if it is an"
                " ordinary word, and later replies that retell you in other words."
            )
        )
    lines.append(tr("To keep a copy, use `/chat privacy export` first."))
    label = tr("Erase everywhere") if everywhere else tr("Erase here")
    return confirm(PlayError("\n".join(lines)), label, really_erase.id(int(everywhere)))


@action("privacy-erase")
async def really_erase(context: Context, everywhere: bool) -> Answer:
    await requests.erase(context.engine, context.seat, everywhere=everywhere)
    return View(
        tr("Your data is erased. Whatever you say in a chat from now on is kept again."),
        footer=tr("Your own messages stay in Discord, and so may replies that were posted."),
    )
