"""Patches as a scribe might propose them, sound and unsound, over a small cast."""

from hypothesis import settings
from hypothesis import strategies as st

from engine.world.ops import patch_schema

PASSAGE = "Tom comes down to the mill."
quickly = settings(derandomize=True, database=None, deadline=None, max_examples=100)

_people = st.sampled_from(["Oda", "Tom", "Ada", "Gandalf"])
_values = {
    "character": _people,
    "other": _people,
    "player": st.sampled_from(["Ada", "Ada", "Oda"]),
    "place": st.sampled_from(["the mill", "the quay"]),
}
_texts = st.sampled_from(["gate", "coin", "wounded", "none", ""])


def _value(name, shape):
    if "enum" in shape:
        return st.sampled_from(shape["enum"])
    if shape["type"] == "integer":
        return st.sampled_from([-1, 0, 1, 100])
    return _values.get(name, _texts)


operations = st.one_of(
    st.fixed_dictionaries({name: _value(name, f) for name, f in shape["properties"].items()})
    for shape in patch_schema()["properties"]["ops"]["items"]["anyOf"]
)
patches = st.lists(operations, min_size=4, max_size=12)
