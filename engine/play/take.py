"""A reply that is wanted, and the request that is made ready for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any

from engine.models.request import Request
from engine.models.tokens import estimate_tokens
from engine.models.tools import Function, declared_tokens
from engine.play.sitting import Sitting
from engine.prompt.clean import split_options
from engine.prompt.compose import Prompt
from engine.prompt.offers import Moment, Offer
from engine.prompt.templates import render
from engine.prompt.transcript import as_text
from engine.story.ids import PlayerId
from engine.story.inputs import Input
from engine.story.tree import Node
from engine.story.turns import Origin, Reply, Turn
from engine.story.witness import Viewpoint
from engine.table.company import Company, Member
from engine.tavern.forms import Forms
from engine.tavern.tools import Protocols
from engine.writing.tools.desk import Desk


@dataclass(frozen=True, slots=True, kw_only=True)
class Take:
    """To new inputs, in place of the last turn, to set a scene, or as a draft for a player."""

    origin: Origin
    parent: Node
    inputs: Sequence[Input]
    replaces: Turn | None = None
    note: str = ""
    asked_by: PlayerId | None = None
    as_player: str = ""
    """The name of the player whose next line is wanted, in place of a reply."""
    again: bool = False
    """The first attempt left nothing to show."""
    whispered: bool = False
    """Its one input is not stored, and the answer is for that player alone."""
    company: Company | None = None
    speaker: Member | None = None
    """In an ensemble, whose part is wanted."""
    begun: Reply | None = None
    """The parts before it, with their calls."""
    handed_on: Mapping[str, Any] = field(default_factory=dict)
    """The variables and lore timers as those parts left them."""
    with_tools: bool = False
    """The lead is offered its tools, if the operator has them on for its model."""
    reserved_tokens: int = 0
    """Of the context, to be left free for the tools' rounds."""

    @property
    def viewpoint(self) -> Viewpoint:
        return self.speaker.viewpoint if self.speaker else Viewpoint()

    @property
    def narrates(self) -> bool:
        """Whether it is for the one who tells the story, as a lone card does."""
        return not self.company or self.speaker is self.company.teller

    @property
    def others(self) -> list[str]:
        """The rest of the cast, who speak for themselves."""
        cast = self.company.characters if self.company else ()
        return [one.name for one in cast if one is not self.speaker]

    @property
    def position(self) -> int:
        return len(self.begun.parts) if self.begun else 0

    @property
    def _continued(self) -> Reply | None:
        if not (self.replaces and self.origin == "continue"):
            return None
        reply = self.replaces.reply
        return replace(reply, parts=reply.parts[-1:]) if reply.calls else reply

    @property
    def so_far(self) -> str:
        return self._continued.text if self._continued else ""

    @property
    def written_so_far(self) -> str:
        if not (self._continued and self.so_far):
            return ""
        text, options = split_options(self._continued.written)
        return text.rstrip() if options else text

    @property
    def generation(self) -> str:
        """SillyTavern's name for it, by which prompts and lore entries are triggered."""
        if self.as_player:
            return "impersonate"
        return self.origin if self.origin in ("swipe", "continue") else "normal"

    @property
    def steer(self) -> str:
        """What the lead is asked for this once."""
        again = render(__package__, "notes", kind="again") if self.again else ""
        return "\n".join(filter(None, (self._asked, again)))

    @property
    def _asked(self) -> str:
        if self.as_player:
            values = {"name": as_text(self.as_player), "text": as_text(self.note)}
            return render(__package__, "notes", kind="impersonate", **values)
        if self.whispered:
            return render(__package__, "notes", kind="whisper", name=as_text(self.inputs[0].name))
        if self.origin == "continue":
            return render(__package__, "notes", kind="continue")
        if self.note:
            return render(__package__, "notes", kind="swipe", text=as_text(self.note))
        if self.inputs or self.begun:
            return ""
        kind = "opening" if self.parent.kind == "root" else "scene"
        return render(__package__, "notes", kind=kind)

    def inputs_that_fit(self, budget_tokens: int) -> Sequence[Input]:
        """At least one. The rest form the next turn."""
        if self.replaces or self.begun:
            return self.inputs
        totals = accumulate(estimate_tokens(f"{one.name}: {one.text}") + 1 for one in self.inputs)
        return self.inputs[: max(1, sum(total <= budget_tokens for total in totals))]


@dataclass(frozen=True, slots=True, kw_only=True)
class Prepared:
    sitting: Sitting
    inputs: Sequence[Input]
    """Those of the take's inputs that this turn has room for, with their stored text."""
    request: Request
    prompt: Prompt
    context_tokens: int
    forms: Forms
    so_far: str
    """The reply that is being continued, as the model is to know it."""
    earlier: Sequence[str]
    """The latest replies, by which a repeat is known."""
    reasons: list[tuple[str, str]]
    revisions: dict[str, int]
    carries: Mapping[str, Any]
    carried: Mapping[str, Any] = field(default_factory=dict)
    """What the call was handed, before it was narrowed to what its speaker knows."""
    offers: Sequence[Offer] = ()
    prefixes: Mapping[str, Any] = field(default_factory=dict)
    """In an ensemble, each one's as they stood before this call."""
    protocols: Protocols = field(default_factory=Protocols)
    recent_names: Sequence[str] = ()
    """Those that the latest inputs came under. One player's proxies may have several."""
    extras: str = ""
    """Our block at the end of a preset's request."""
    functions: Sequence[Function[Desk]] = ()
    """Those of the request's tools that are the lead's own, and not a preset's."""
    moment: Moment | None = None

    @property
    def tool_tokens(self) -> int:
        return declared_tokens(self.request.tools)
