"""Macro variables and lore timers as one of the cast has them, since they can hold its secrets.

A turn carries the whole story's under their own names, and a copy for each set of gaps.
"""

from collections.abc import Mapping
from typing import Any

OWN_VALUES = "own_values"
"""The carried value that holds the copies, by `Viewpoint.gaps`."""

_TIMERS = "lore"
_KINDS = ("variables", "global_variables", _TIMERS)
_UNSET = object()

Values = Mapping[str, Any]


def values_known(carried: Values, gaps: str) -> dict[str, Any]:
    """A newcomer begins with none."""
    source = carried.get(OWN_VALUES, {}).get(gaps, {}) if gaps else carried
    return {kind: source.get(kind) or {} for kind in _KINDS}


def after_call(carried: Values, gaps: str, left: Values) -> dict[str, Any]:
    """All copies, once a speaker's call has left its own so.

    A change may have been worked out from anything that the speaker knows. So it goes only to the
    whole story's copy, and only if that had the same value before.
    """
    given, own = values_known(carried, gaps), dict(carried.get(OWN_VALUES, {}))
    now = {kind: left.get(kind) or {} for kind in _KINDS}
    # A call does not see the timers that an earlier speaker of its turn began.
    now[_TIMERS] = given[_TIMERS] | now[_TIMERS]
    if not gaps:
        return now | {OWN_VALUES: own}
    whole = values_known(carried, "")
    followed = {kind: _followed(whole[kind], given[kind], now[kind]) for kind in _KINDS}
    return followed | {OWN_VALUES: own | {gaps: now}}


def _followed(whole: Values, given: Values, now: Values) -> dict[str, Any]:
    alike = (n for n in (*given, *now) if whole.get(n, _UNSET) == given.get(n, _UNSET))
    merged = {**whole, **{name: now.get(name, _UNSET) for name in alike}}
    return {name: value for name, value in merged.items() if value is not _UNSET}


def copies_after(before: Values, after: Values, earlier_gaps: Mapping[str, str]) -> dict[str, Any]:
    """What a turn carries as `OWN_VALUES`. Those who missed it keep what they had before it.

    `earlier_gaps` has, for each set of gaps after the turn, the set that it was.
    """
    copies = {
        gaps: values_known(after if gaps == earlier else before, earlier)
        for gaps, earlier in earlier_gaps.items()
        if gaps
    }
    return {gaps: values for gaps, values in copies.items() if any(values.values())}
