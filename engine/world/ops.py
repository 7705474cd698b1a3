"""The typed operations that a patch is a list of."""

import json
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter

from engine.models.shapes import Most, closed, schema_of


def _whole(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("a number is needed")
    return round(value) if isinstance(value, float) and abs(value) < 1e18 else value


def _flag_text(value: object) -> object:
    return str(value).lower() if isinstance(value, bool | int | float) else value


def _json_text(value: object) -> object:
    if isinstance(value, str) or value is None:
        return value or ""
    return json.dumps(value, ensure_ascii=False)


Number = Annotated[int, BeforeValidator(_whole)]


class _Op(BaseModel):
    model_config = ConfigDict(frozen=True)


class SetTime(_Op):
    op: Literal["set_time"] = "set_time"
    time: str


class SetPlace(_Op):
    op: Literal["set_place"] = "set_place"
    place: str


class Enter(_Op):
    op: Literal["enter"] = "enter"
    character: str


class Leave(_Op):
    op: Literal["leave"] = "leave"
    character: str


class SetStatus(_Op):
    op: Literal["set_status"] = "set_status"
    character: str
    status: str


class ChangeAffinity(_Op):
    op: Literal["change_affinity"] = "change_affinity"
    character: str
    player: str
    change: Number


class GainItem(_Op):
    op: Literal["gain_item"] = "gain_item"
    player: str
    item: str
    count: Number = 1


class LoseItem(_Op):
    op: Literal["lose_item"] = "lose_item"
    player: str
    item: str
    count: Number = 1


class SetFlag(_Op):
    op: Literal["set_flag"] = "set_flag"
    flag: str
    value: Annotated[str, BeforeValidator(_flag_text)] = "true"


class ClearFlag(_Op):
    op: Literal["clear_flag"] = "clear_flag"
    flag: str


class OpenThread(_Op):
    op: Literal["open_thread"] = "open_thread"
    thread: str


class CloseThread(_Op):
    op: Literal["close_thread"] = "close_thread"
    thread: str


class SetCondition(_Op):
    op: Literal["set_condition"] = "set_condition"
    player: str
    condition: str


class DescribeCharacter(_Op):
    op: Literal["describe_character"] = "describe_character"
    character: str
    aspect: Literal["profile", "goals", "secret", "secret_out"]
    text: str


class SetRelationship(_Op):
    op: Literal["set_relationship"] = "set_relationship"
    character: str
    other: str
    text: str


class DescribeScene(_Op):
    op: Literal["describe_scene"] = "describe_scene"
    place: str
    aspect: Literal["profile", "entry", "status", "trigger", "trigger_fired"]
    text: str


class SetArc(_Op):
    op: Literal["set_arc"] = "set_arc"
    arc: str
    stage: str
    progress: Number
    next_trigger: str = ""


class SetDate(_Op):
    op: Literal["set_date"] = "set_date"
    date: str


class SetAppointment(_Op):
    op: Literal["set_appointment"] = "set_appointment"
    what: str
    when: str


class EndEvent(_Op):
    op: Literal["end_event"] = "end_event"
    title: str
    cause: str = ""
    result: str = ""


class UpdateValue(_Op):
    op: Literal["update_value"] = "update_value"
    path: str
    how: Literal["set", "add", "remove"] = "set"
    value: Annotated[str, BeforeValidator(_json_text), Most(300)] = ""


class SetPressure(_Op):
    op: Literal["set_pressure"] = "set_pressure"
    pressure: Number


class LogDeparture(_Op):
    op: Literal["log_departure"] = "log_departure"
    departure: str


Op = (
    SetTime
    | SetPlace
    | Enter
    | Leave
    | SetStatus
    | ChangeAffinity
    | GainItem
    | LoseItem
    | SetFlag
    | ClearFlag
    | OpenThread
    | CloseThread
    | SetCondition
    | DescribeCharacter
    | SetRelationship
    | DescribeScene
    | SetArc
    | SetDate
    | SetAppointment
    | EndEvent
    | UpdateValue
    | SetPressure
    | LogDeparture
)

OP: TypeAdapter[Op] = TypeAdapter(Annotated[Op, Field(discriminator="op")])
MAX_OPS = 40
ADVENTURE_OPS = (SetPressure, LogDeparture)

_MOST_OPS_ASKED_FOR = 12


def patch_schema(*, with_values: bool = False, adventure: bool = False) -> dict[str, Any]:
    """`with_values` is for a chat whose card has variables of its own."""
    unused = [*(() if with_values else [UpdateValue]), *(() if adventure else ADVENTURE_OPS)]
    kinds = [kind for kind in get_args(Op) if kind not in unused]
    most = _MOST_OPS_ASKED_FOR * (2 if with_values else 1)
    items = {"anyOf": [*map(schema_of, kinds)]}
    return closed({"ops": {"type": "array", "items": items, "maxItems": most}})
