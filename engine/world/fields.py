"""The parts of the state, as a person names them."""

from dataclasses import dataclass
from typing import Literal, get_args

from pydantic import BaseModel

from engine.locales import tr, tr_later, trc, trc_later
from engine.story.ids import PlayerId
from engine.world.matching import same_thing
from engine.world.state import AFFINITY_LIMIT, MAX_PRESSURE, WorldState
from engine.world.values import USER, named

StoryKind = Literal[
    "time",
    "place",
    "present",
    "threads",
    "flags",
    "date",
    "appointments",
    "roster",
    "scenes",
    "arcs",
]
PlayerKind = Literal["inventory", "condition"]
CharacterKind = Literal["status", "profile", "goals", "relationships", "secrets"]
SceneKind = Literal["scene_status", "scene_profile", "scene_entry", "scene_triggers"]
ArcKind = Literal["arc_stage", "arc_progress", "arc_profile", "arc_next_trigger"]
VariableKind = Literal["value_text", "value_number", "value_switch", "value_list", "value_group"]
PaceKind = Literal["pressure", "density", "temperature"]
FieldKind = Literal[
    StoryKind, PlayerKind, CharacterKind, "affinity", SceneKind, ArcKind, VariableKind, PaceKind
]
SubjectKind = Literal["character", "scene", "arc"]

_ASPECTS = trc_later(
    "state field",
    "time", "place", "present", "threads", "flags", "date", "appointments", "roster", "scenes",
    "arcs", "inventory", "condition", "status", "profile", "goals", "relationships", "secrets",
    "entry", "triggers", "stage", "progress", "next trigger", "pressure", "density", "temperature",
)  # fmt: skip
_BOUNDS = {"affinity": AFFINITY_LIMIT, "pressure": MAX_PRESSURE}
_HINTS: dict[FieldKind, str] = {
    "present": tr_later("One name a line"),
    "roster": tr_later("One name a line. Whoever is left out is forgotten."),
    "scenes": tr_later("One place a line. Any that is left out is forgotten."),
    "arcs": tr_later("One name a line. Any that is left out is forgotten."),
    "affinity": tr_later("A number from -{affinity} to {affinity}"),
    "inventory": tr_later("One item a line, such as: coin ×12"),
    "condition": tr_later("A lasting wound or illness"),
    "flags": tr_later("One a line, such as: gate = open"),
    "threads": tr_later("One open thread a line"),
    "date": tr_later("The story's own date"),
    "appointments": tr_later("One a line, such as: the duel = Friday at dawn"),
    "relationships": tr_later("One a line, such as: Tom = her brother"),
    "secrets": tr_later("One secret a line"),
    "scene_entry": tr_later("What it takes to get in"),
    "scene_triggers": tr_later("What is set to happen here, one a line"),
    "arc_progress": tr_later("A number from 0 to 100"),
    "arc_next_trigger": tr_later("What would move it on"),
    "pressure": tr_later("From 0, at rest, to {pressure}, when every second counts"),
    "value_number": tr_later("A number"),
    "value_switch": tr_later("true or false"),
    "value_list": tr_later("One item a line"),
    "value_group": tr_later(
        "One name a line. Any that is left out is forgotten. Add one as: rope = 2"
    ),
}


@dataclass(frozen=True, slots=True)
class Subject:
    """A character, a scene or an arc."""

    kind: SubjectKind
    name: str


class Field(BaseModel, frozen=True):
    """Stored with each correction, so kinds and attributes are only ever added."""

    kind: FieldKind
    character: str = ""
    player_id: PlayerId = PlayerId("")
    player: str = ""
    scene: str = ""
    arc: str = ""
    path: str = ""
    """Of one of the card's variables."""

    @property
    def subject(self) -> Subject | None:
        kinds: tuple[SubjectKind, ...] = get_args(SubjectKind)
        return next((Subject(k, name) for k in kinds if (name := getattr(self, k))), None)

    @property
    def attribute(self) -> str:
        """Its name in the character, player, scene or arc that holds it."""
        return self.kind.removeprefix("scene_").removeprefix("arc_")

    @property
    def aspect(self) -> str:
        """What it is called where its subject is understood."""
        if self.kind == "affinity":
            return tr("affinity for {player}", player=self.player)
        return trc("state field", self.attribute.replace("_", " "))

    @property
    def label(self) -> str:
        if self.path:
            return self.path.replace(USER, self.player or USER)
        if self.scene:
            return tr("{aspect} of scene {name}", aspect=self.aspect, name=self.scene)
        if self.arc:
            return tr("{aspect} of arc {name}", aspect=self.aspect, name=self.arc)
        owner = self.character or self.player
        return tr("{owner}'s {aspect}", owner=owner, aspect=self.aspect) if owner else self.aspect

    @property
    def hint(self) -> str:
        return tr(_HINTS[self.kind], **_BOUNDS) if self.kind in _HINTS else ""

    @property
    def hidden(self) -> bool:
        """Whether it is for the lead and hosts alone."""
        return self.kind in ("secrets", "scene_triggers", "arc_next_trigger")


def subjects_of(state: WorldState) -> list[Subject]:
    """Of each kind, those nearest to the story come first."""
    here = filter(None, [same_thing(state.place, state.scenes)])
    arcs = sorted(state.arcs, key=lambda name: state.arcs[name].progress == 100)
    return [
        *(Subject("character", name) for name in dict.fromkeys([*state.present, *state.roster])),
        *(Subject("scene", name) for name in dict.fromkeys([*here, *reversed(state.scenes)])),
        *(Subject("arc", name) for name in arcs),
    ]


def story_fields(state: WorldState) -> list[Field]:
    """Those that belong to no character, scene or arc."""
    return [Field(kind=kind) for kind in get_args(StoryKind)] + [
        Field(kind=kind, player_id=player_id, player=player.name)
        for player_id, player in state.players.items()
        for kind in get_args(PlayerKind)
    ]


def value_field(state: WorldState, path: str) -> Field:
    kind = f"value_{state.values[path].kind}"
    return Field.model_validate({"kind": kind, "path": path, "player": named(state, USER)})


def fields_about(state: WorldState, subject: Subject) -> list[Field]:
    name = subject.name
    match subject.kind:
        case "scene":
            return [Field(kind=kind, scene=name) for kind in get_args(SceneKind)]
        case "arc":
            return [Field(kind=kind, arc=name) for kind in get_args(ArcKind)]
        case "character":
            return [Field(kind=kind, character=name) for kind in get_args(CharacterKind)] + [
                Field(kind="affinity", character=name, player_id=player_id, player=player.name)
                for player_id, player in state.players.items()
            ]
