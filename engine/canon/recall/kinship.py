"""Who is meant by "your father" or "Ann's brother"."""

from engine.canon import bonds
from engine.canon.attachments import Standpoint
from engine.canon.names import Person
from engine.canon.recall.knowing import known_bonds
from engine.store.database import Tx

# A source seldom states these, but each follows from two bonds that it does.
_BY_WAY_OF = {
    "sibling": (("parent", "child"),),
    "spouse": (("child", "parent"),),
    "fosterer": (("parent", "spouse"),),
    "fosterling": (("spouse", "child"),),
    "grandparent": (("parent", "parent"),),
    "grandchild": (("child", "child"),),
    "elder": (("parent", "sibling"),),
    "junior": (("sibling", "child"),),
    "parent": (("sibling", "parent"),),
}
_BLOOD = {"fosterer": "parent", "fosterling": "child"}
# People say "brother" of a sworn one, and "wife" of a betrothed.
_LOOSELY = {
    "sibling": ("sworn-sibling",),
    "spouse": ("lover",),
    "lover": ("suitor", "courted", "spouse"),
    "master": ("leader",),
    "leader": ("master",),
    "friend": ("companion",),
}
_WIVES = ("Lady", "Mrs.", "Mrs", "Madame")


async def holders(tx: Tx, standpoint: Standpoint, of: Person, role: str) -> list[Person]:
    """Those who are this person's `role`: as stated, else as follows, else loosely speaking."""

    async def those(person: Person, *generals: str) -> list[Person]:
        found = await known_bonds(tx, standpoint, person)
        return [one.other for one in found if bonds.ROLES[one.role].general in generals]

    wanted = bonds.ROLES[role]

    def fitting(people: list[Person]) -> list[Person]:
        suits = (one for one in people if one.gender in ("", wanted.gender) or not wanted.gender)
        return [one for one in dict.fromkeys(suits) if one is not of]

    stated = [
        one.other
        for one in await known_bonds(tx, standpoint, of)
        if one.role in (role, wanted.general)
        or (not wanted.gender and bonds.ROLES[one.role].general == role)
    ]
    if found := fitting(stated):
        return found
    # A parent's spouse who is a parent too is no step-parent.
    blood = await those(of, _BLOOD[wanted.general]) if wanted.general in _BLOOD else []
    for first, second in _BY_WAY_OF.get(wanted.general, ()):
        reached = [two for one in await those(of, first) for two in await those(one, second)]
        if found := fitting([one for one in reached if one not in blood]):
            return found
    loosely = await those(of, *_LOOSELY.get(wanted.general, ()))
    return fitting(loosely or (_by_title(standpoint, of) if wanted.general == "spouse" else []))


def _by_title(standpoint: Standpoint, of: Person) -> list[Person]:
    """Lady Grey is likely the wife of the one who is just called Grey."""
    names, (title, _, surname) = standpoint.opened.names, of.name.partition(" ")
    if title in _WIVES:
        return [one for one in names.called(surname) if one.gender != "female"]
    return [
        one
        for wife in _WIVES
        for one in names.called(f"{wife} {of.name}")
        if one.gender == "female"
    ]
