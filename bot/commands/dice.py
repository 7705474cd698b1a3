"""`/play roll`: real dice, which the story then follows."""

from typing import Annotated

from bot.commands.kit import Arg, Context, command
from bot.commands.views import Answer
from engine.play.table import rolling


@command("play roll")
async def roll(
    context: Context,
    dice: Annotated[
        str,
        Arg("2d6+1, or a score on your sheet, and why: Stealth vs 12 to slip past", verbatim=True),
    ] = "",
) -> Answer:
    """Roll dice for all to see, and have the story follow them"""
    await rolling.roll(context.engine, context.seat, dice)
    return None
