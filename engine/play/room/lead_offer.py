"""Which tools the lead is offered. The list is part of the cached prefix, so it is steady."""

from engine.models.tools import Function
from engine.play.core import Core
from engine.play.sitting import Sitting
from engine.play.take import Take
from engine.writing.tools import drafting
from engine.writing.tools.desk import Desk


def functions_for(core: Core, take: Take, sitting: Sitting) -> list[Function[Desk]]:
    """A preset whose extras are off is sent nothing of ours."""
    bare = sitting.kit.exact and not sitting.kit.options.extras
    if bare or not (take.with_tools and core.config.offers_tools(sitting.model)):
        return []
    if sitting.model in core.toolless:
        return []
    never_asks = sitting.settings.options == "never"
    return [one for one in core.features.tools if not (never_asks and one is drafting.ask)]
