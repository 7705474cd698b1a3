"""The parameters that canon's commands share, and what each suggests."""

from typing import Annotated

from bot.commands.kit import Arg, Context
from engine.canon.opened import Opened
from engine.names import name_key
from engine.play.canon import keeping


async def canon_names(context: Context) -> list[str]:
    return [one.name for one in await keeping.canons(context.engine, context.seat)]


async def canons_meant(context: Context) -> list[Opened]:
    """The one that has been typed so far, else all."""
    typed = context.values.get("canon")
    names = [typed] if typed else await canon_names(context)
    return [await keeping.open_canon(context.engine, context.seat, name) for name in names]


async def people_named(context: Context) -> list[str]:
    """Each person once, and then their other names."""
    found, others = list[str](), list[str]()
    for names in (opened.names for opened in await canons_meant(context)):
        for one in sorted(names.people.values(), key=lambda person: not person.is_named):
            found.append(names.distinct(one))
            others += [alias.text for alias in one.aliases if alias.key != name_key(one.name)]
    return found + others


Which = Annotated[str, Arg("Which canon, if the server has several", canon_names)]
Who = Annotated[str, Arg("Who, by any of their names", people_named)]
