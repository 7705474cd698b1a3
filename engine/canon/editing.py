"""An admin's changes to the table of names. `engine.canon.enrolling` keeps them through a load.

Each takes the table as it stands, and returns the id of the person whom it leaves in view.
"""

from dataclasses import dataclass, replace

import sqlalchemy as sa

from engine.canon.enrolling import add_person, name_row
from engine.canon.names import Alias, Names, Person
from engine.canon.tables import canon_names, canon_people
from engine.canon.work import Gender, Name, NameKind, Someone, Standing
from engine.errors import PlayError
from engine.files import one_line
from engine.locales import commas, tr
from engine.names import check_length, checked_name, name_key, pick
from engine.store.database import Tx

MAX_NAME_LENGTH = 80
MAX_DESCRIPTION_LENGTH = 500

Since = tuple[str, int]
"""A path and a line. `("", 0)` is from the start."""


@dataclass(frozen=True, slots=True)
class Editor:
    tx: Tx
    canon_id: int
    names: Names

    async def name(
        self,
        person: Person,
        text: str,
        kind: NameKind | None = None,
        form: str | None = None,
        since: Since | None = None,
    ) -> int:
        """Add a name, or change what is given of one that they have."""
        text = _checked(text)
        changes = _particulars(form, since) | ({"kind": kind} if kind else {})
        if not (own := _rows_of(person, text)):
            self._check_free(text, person)
            await self._give(person.id, Name(text))
        elif not changes:
            raise PlayError(
                tr("“{text}” is a name of {name} already.", text=own[0].text, name=person.name)
            )
        await self._change(person.id, text, **changes)
        return await self._edited(person.id)

    async def unname(self, person: Person, typed: str) -> int:
        """With their last name, the person goes too."""
        text = _alias(person, typed).text
        if name_key(text) == name_key(person.name) and len(person.keys) > 1:
            raise PlayError(
                tr("“{text}” is the name that they are shown by.", text=text),
                remedy=tr("First `rename` them with `/admin canon person`."),
            )
        await self._change(person.id, text, removed=True)
        return await self._edited(person.id)

    async def describe(
        self,
        person: Person,
        *,
        name: str | None = None,
        standing: Standing | None = None,
        gender: Gender | None = None,
        description: str | None = None,
    ) -> int:
        """A person who is renamed still answers to the old name."""
        if name is not None and not _rows_of(person, name := _checked(name)):
            await self.name(person, name)
        given = {"name": name, "standing": standing, "gender": gender}
        given["description"] = description and _described(description)
        return await self._edited(person.id, **{k: v for k, v in given.items() if v is not None})

    async def introduce(self, text: str, description: str = "") -> int:
        self._check_free(text := _checked(text), None)
        someone = Someone(text, (Name(text, is_label=True),), description=_described(description))
        return await self._edited(await add_person(self.tx, self.canon_id, someone, "admin"))

    async def merge(
        self, person: Person, into: Person, form: str | None = None, since: Since | None = None
    ) -> int:
        """Every name of the one goes to the other, and with them all their lines and relations."""
        if person is into:
            raise PlayError(tr("Both of those are {name} already.", name=person.name))
        changes = _particulars(form, since)
        for alias in person.aliases:
            same = [one for one in _rows_of(into, alias.text) if one.only_in in ("", alias.only_in)]
            if same and (same[0].is_label or not alias.is_label):
                await self.tx.run(canon_names.delete().filter_by(id=alias.id))
                continue
            if not alias.only_in:
                await self._erase(into.id, alias.text)
            own = {k: v for k, v in changes.items() if not (k == "form" and alias.form)}
            await self.tx.update(canon_names, alias.id, person_id=into.id, origin="admin", **own)
        for row in await self.tx.rows(sa.select(canon_names).filter_by(person_id=person.id)):
            # What is left was removed. It must not keep a name of the other's out of a new load.
            await self._change(into.id, row.text)
            await self.tx.update(canon_names, row.id, person_id=into.id)
        await self.tx.run(canon_people.delete().filter_by(id=person.id))
        about, gender = into.description or person.description, into.gender or person.gender
        return await self._edited(into.id, description=about, gender=gender)

    async def split(self, person: Person, typed: str, to: Person | None = None) -> int:
        """The name, with the lines that bear it, becomes a new person's or goes to another."""
        alias = _alias(person, typed)
        rest = [one for one in person.aliases if one.key != alias.key]
        if to is person:
            raise PlayError(
                tr("“{text}” is a name of {name} already.", text=alias.text, name=person.name)
            )
        if not rest:
            raise PlayError(
                tr("{name} has no other name.", name=person.name),
                remedy=tr(
                    "`/admin canon merge` joins two people, and `/admin canon namesake` tells apart"
                    " two who have one name."
                ),
            )
        if self._bearer(alias.text) is person and not any(
            one.is_label and not one.only_in for one in rest
        ):
            raise PlayError(
                tr(
                    "All the lines of {name} are under “{text}”.", name=person.name, text=alias.text
                ),
                remedy=tr("Split off the other name, or use `/admin canon merge`."),
            )
        shown = person.name if name_key(person.name) != alias.key else rest[0].text
        await self._edited(person.id, name=shown)
        await self._change(person.id, alias.text, removed=True)
        if to and to is self._bearer(alias.text):
            return to.id
        to_id = to.id if to else await self._new_person(alias.text)
        for one in _rows_of(person, alias.text):
            if not one.only_in:
                await self._erase(to_id, one.text)
            is_label = one.is_label or not (to or self._bearer(one.text))
            name = Name(one.text, one.kind if to else "name", is_label)
            row = name_row(self.canon_id, to_id, name, "admin") | {"only_in": one.only_in}
            await self.tx.insert(canon_names, **row)
        return await self._edited(to_id)

    async def namesake(self, typed: str, path: str, who: Person | str = "") -> int:
        """In one script the name means another: this person, or a new one who is so called."""
        every = (one.text for found in self.names.by_key.values() for one in found)
        text = pick(typed, every, of="name", remedy=tr("`/admin canon people` lists them."))
        if isinstance(who, str):
            if (shown := _checked(who or text)) and name_key(shown) != name_key(text):
                person_id = await self.introduce(shown)
            else:
                person_id = await self._new_person(text)
        else:
            person_id = who.id
        for one in self.names.by_key[name_key(text)]:
            if one.only_in == path:
                await self.tx.run(canon_names.delete().filter_by(id=one.id))
        if who is not self.names.owner(name_key(text)):
            row = name_row(self.canon_id, person_id, Name(text, is_label=True), "admin")
            await self.tx.insert(canon_names, **row | {"only_in": path})
        return await self._edited(person_id)

    def _bearer(self, text: str) -> Person | None:
        found = self.names.by_key.get(name_key(text), [])
        ids = (one.person_id for one in found if one.is_label and not one.only_in)
        return next((self.names.people[one] for one in ids), None)

    def _check_free(self, text: str, person: Person | None) -> None:
        if (other := self._bearer(text)) and other is not person:
            raise PlayError(
                tr(
                    "The source has lines under “{text}”, which are those of {name}.",
                    text=text,
                    name=other.name,
                ),
                remedy=tr(
                    "If they are one person, use `/admin canon merge`. If two people have that"
                    " name, use `/admin canon namesake`."
                ),
            )

    async def _give(self, person_id: int, name: Name) -> None:
        """A label that was removed is a label again, so its lines come back with it."""
        lost = sa.select(canon_names.c.text).filter_by(canon_id=self.canon_id, is_label=True)
        labels = map(name_key, await self.tx.values(lost.filter_by(removed=True, only_in="")))
        name = replace(name, is_label=name_key(name.text) in labels)
        await self._erase(person_id, name.text)
        await self.tx.insert(canon_names, **name_row(self.canon_id, person_id, name, "admin"))

    async def _ids(self, person_id: int, text: str, **which: object) -> list[int]:
        rows = await self.tx.rows(sa.select(canon_names).filter_by(person_id=person_id, **which))
        return [row.id for row in rows if name_key(row.text) == name_key(text)]

    async def _change(self, person_id: int, text: str, **values: object) -> None:
        for row_id in await self._ids(person_id, text, removed=False):
            await self.tx.update(canon_names, row_id, origin="admin", **values)

    async def _erase(self, person_id: int, text: str) -> None:
        """To make way for a row that says more."""
        ids = await self._ids(person_id, text, only_in="")
        await self.tx.run(canon_names.delete().where(canon_names.c.id.in_(ids)))

    async def _new_person(self, name: str) -> int:
        return await add_person(self.tx, self.canon_id, Someone(name, ()), "admin")

    async def _edited(self, person_id: int, **values: object) -> int:
        await self.tx.update(canon_people, person_id, edited=True, **values)
        return person_id


def _checked(text: str) -> str:
    return checked_name(text, of="person", limit=MAX_NAME_LENGTH)


def _described(text: str) -> str:
    check_length(text, MAX_DESCRIPTION_LENGTH, of="A description")
    return one_line(text)


def _particulars(form: str | None, since: Since | None) -> dict[str, object]:
    found: dict[str, object] = {}
    if form is not None:
        check_length(form, MAX_NAME_LENGTH, of="A form")
        found["form"] = one_line(form)
    if since is not None:
        found["since_path"], found["since_line"] = since
    return found


def _rows_of(person: Person, text: str) -> list[Alias]:
    return [one for one in person.aliases if one.key == name_key(text)]


def _alias(person: Person, typed: str) -> Alias:
    texts = list(dict.fromkeys(one.text for one in person.aliases))
    remedy = tr("They go by {items}.", items=commas(texts[:10]))
    return _rows_of(
        person, pick(typed, texts, of=tr("name of {name}", name=person.name), remedy=remedy)
    )[0]
