"""`/play proxies`: what is known of a player who posts through PluralKit or Tupperbox."""

from bot.commands.kit import Context, action, command
from bot.commands.views import Answer, Button, View, bullets
from engine.locales import tr, tr_later
from engine.play.table import proxying
from engine.table.proxies import KNOWN_DAYS

_NONE = tr_later(
    "I know of no proxy of yours here. On Discord, just post through PluralKit or Tupperbox, and"
    " you play under that name."
)


@command("play proxies")
async def proxies(context: Context) -> Answer:
    """See the PluralKit or Tupperbox names that you have played under"""
    if not (names := await proxying.own_proxies(context.engine, context.seat)):
        return View(tr(_NONE))
    return View(
        bullets(names),
        title=tr("Your proxies on this server"),
        footer=tr(
            "For {known_days} days after a proxied post, each message waits for its copy.",
            known_days=KNOWN_DAYS,
        ),
        buttons=[Button(tr("Forget them"), forget.id())],
    )


@action("proxies-forget")
async def forget(context: Context) -> Answer:
    await proxying.forget_own(context.engine, context.seat)
    return View(tr("Forgotten. Your messages wait for no copy, until you proxy again."))
