"""What a scribe may write of characters, scenes and arcs. A refusal comes before any change."""

import re

from engine.world import ops
from engine.world.checks import Checks, Refused, check_room, one_of, only
from engine.world.limits import MAX_ARCS, MAX_LISTED, MAX_NAME_LENGTH, MAX_SCENES, MAX_TEXT_LENGTH
from engine.world.matching import match_name, match_thing, mentioned, same_thing
from engine.world.state import Arc, Character, Scene, WorldState
from engine.world.typed import spelled_as

# What an arc's line puts before its name, which a small model takes for part of it.
_BEFORE_ARC = re.compile(r"^the arc (?!of )", re.IGNORECASE)


def move_to(state: WorldState, place: str) -> None:
    """The place becomes the latest of the scenes, if there is room for it."""
    state.place = place
    name = same_thing(place, state.scenes) or place
    if name and _room_for_scene(state, name):
        state.scenes[name] = state.scenes.pop(name, Scene())


def describe_character(check: Checks, op: ops.DescribeCharacter) -> None:
    name = check.character(op.character)
    character = check.state.roster.get(name, Character())
    if op.aspect == "secret":
        _add_to(check, character.secrets, op.text, MAX_LISTED, "secrets")
    elif op.aspect == "secret_out":
        character.secrets.remove(one_of(character.secrets, op.text, "secret"))
    else:
        setattr(character, op.aspect, check.text(op.text))
    check.state.roster[name] = character


def relate(check: Checks, op: ops.SetRelationship) -> None:
    name, text = check.character(op.character), check.optional(op.text)
    character = check.state.roster.get(name, Character())
    held = character.relationships
    # A card or a host may have named someone who has yet to appear.
    found = check.people(op.other) or match_name(op.other, held)
    if (other := only(found, op.other, "character or player")) == name:
        raise Refused("it names one person twice")
    (other,) = spelled_as(held, [other])
    if not text:
        held.pop(other, None)
    else:
        check_room(held.keys() - {other}, MAX_LISTED, "relationships")
        held[other] = text
    check.state.roster[name] = character


def describe_scene(check: Checks, op: ops.DescribeScene) -> None:
    state, name = check.state, _scene_meant(check, check.text(op.place))
    scene = state.scenes.get(name, Scene())
    if op.aspect == "trigger":
        _add_to(check, scene.triggers, check.optional(op.text), MAX_LISTED, "triggers")
    elif op.aspect == "trigger_fired":
        scene.triggers.remove(one_of(scene.triggers, op.text, "trigger"))
    else:
        # A way in or a state can lapse, but a place is never like nothing.
        text = check.optional(op.text)
        setattr(scene, op.aspect, check.text(text) if op.aspect == "profile" else text)
    if not _room_for_scene(state, name):
        raise Refused(f"there are already {MAX_SCENES} scenes")
    state.scenes[name] = scene


def set_arc(check: Checks, op: ops.SetArc) -> None:
    """Only its whole name moves an arc: "the debt" may be another plot than "the miller's debt"."""
    arcs, given = check.state.arcs, check.text(op.arc)
    stage, trigger = check.text(op.stage), check.optional(op.next_trigger)
    progress = max(0, check.clamp(op.progress, 100))
    name = same_thing(given, arcs) or check.text(_BEFORE_ARC.sub("", given), MAX_NAME_LENGTH)
    name = same_thing(name, arcs) or name
    if name not in arcs and len(arcs) >= MAX_ARCS:
        if not (finished := [other for other, arc in arcs.items() if arc.progress == 100]):
            check_room(arcs, MAX_ARCS, "arcs")
        del arcs[finished[0]]
    old = arcs.get(name, Arc(profile=stage))
    # A scribe that names no trigger has not undone the last, unless the arc has left it behind.
    moved_on = progress == 100 or (stage != old.stage and progress > old.progress)
    trigger = trigger or ("" if moved_on else old.next_trigger)
    arcs[name] = Arc(profile=old.profile, stage=stage, progress=progress, next_trigger=trigger)


def _add_to(check: Checks, held: list[str], text: str, limit: int, of: str) -> None:
    if (text := check.slot(text, held, limit, of, MAX_TEXT_LENGTH)) not in held:
        held.append(text)


def _scene_meant(check: Checks, place: str) -> str:
    """Where a short name could mean several places, it is the one that the story is in."""
    state = check.state
    here = same_thing(state.place, state.scenes) or state.place
    if found := match_thing(place, dict.fromkeys([*state.scenes, here])):
        return here if here in found else only(found, place, "place")
    if not mentioned(place, check.passage):
        raise Refused(f"“{place}” is neither a known place nor in this turn")
    return place


def _room_for_scene(state: WorldState, name: str) -> bool:
    """When there is none, the oldest place of which only the name is known makes way."""
    scenes = state.scenes
    if name in scenes or len(scenes) < MAX_SCENES:
        return True
    bare = [other for other, scene in scenes.items() if scene == Scene()]
    if bare:
        del scenes[bare[0]]
    return bool(bare)
