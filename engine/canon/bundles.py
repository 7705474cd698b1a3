"""A canon as one zip: its files, its table of names and the side model's answers."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

import sqlalchemy as sa
from pydantic import AfterValidator, BaseModel, Field, TypeAdapter, ValidationError

from engine.canon import library, renaming
from engine.canon.extraction import ledger
from engine.canon.extraction.asking import Facts, Memories
from engine.canon.extraction.tables import canon_answers
from engine.canon.intake import MAX_SOURCE_BYTES, MAX_TEXT_LINES
from engine.canon.library import Canon
from engine.canon.names import Origin, read_names
from engine.canon.tables import canon_names, canon_people
from engine.canon.work import Gender, NameKind, Standing, Text
from engine.errors import BadFile
from engine.files import json_bytes, parse_json, quoted
from engine.locales import tr, tr_later
from engine.store.database import Tx
from engine.story.ids import PlaceId, PlayerId
from engine.zips import Member

MANIFEST = "greenroom-canon.json"
VERSION = 1

_SOURCE = "source/"
_ANSWER = TypeAdapter[Facts | Memories](Facts | Memories)
_AGAIN = tr_later("Export it again, or load only its `source` folder.")


def _checked_answer(answer: dict[str, Any]) -> dict[str, Any]:
    _ANSWER.validate_python(answer)
    return answer


Words = Annotated[str, Field(pattern=r"\S", max_length=500)]


class _Name(BaseModel):
    text: Words
    kind: NameKind = "name"
    is_label: bool = False
    form: str = ""
    only_in: str = ""
    since_path: str = ""
    since_line: Annotated[int, Field(ge=0, le=MAX_TEXT_LINES + 1)] = 0
    origin: Origin = "admin"
    removed: bool = False


class _Person(BaseModel):
    name: Words
    standing: Standing = "named"
    description: str = ""
    gender: Gender = ""
    edited: bool = False
    names: list[_Name]


class Manifest(BaseModel):
    version: Literal[1]
    name: str
    people: list[_Person]
    answers: dict[str, Annotated[dict[str, Any], AfterValidator(_checked_answer)]]
    """By the digest of their questions."""


async def manifest_of(tx: Tx, canon: Canon) -> dict[str, Any]:
    names = defaultdict[int, list[dict[str, Any]]](list)
    for row in await tx.rows(sa.select(canon_names).filter_by(canon_id=canon.id).order_by("id")):
        names[row.person_id].append({key: getattr(row, key) for key in _Name.model_fields})
    people = [
        {
            key: names[row.id] if key == "names" else getattr(row, key)
            for key in _Person.model_fields
        }
        for row in await tx.rows(
            sa.select(canon_people).filter_by(canon_id=canon.id).order_by("id")
        )
    ]
    rows = await tx.rows(sa.select(canon_answers).filter_by(canon_id=canon.id).order_by("digest"))
    answers = {row.digest: row.answer for row in rows}
    return {"version": VERSION, "name": canon.name, "people": people, "answers": answers}


def files_of(manifest: Mapping[str, Any], texts: Sequence[Text]) -> dict[str, bytes]:
    source = {_SOURCE + one.path: ("\n".join(one.lines) + "\n").encode() for one in texts}
    return {MANIFEST: json_bytes(manifest, indent=1), **source}


def read_bundle(files: Sequence[Member]) -> tuple[Manifest, list[Member]] | None:
    """With its source's files, under their own paths. None if these files are no export."""
    found = [one for one in files if one.path.split("/")[-1] == MANIFEST]
    if not found:
        return None
    file = min(found, key=lambda one: len(one.path))
    document = parse_json(file.read(MAX_SOURCE_BYTES), file.path)
    version = document.get("version") if isinstance(document, dict) else None
    if isinstance(version, int) and version > VERSION:
        problem = tr(
            "This canon was exported in format {version}, and this Greenroom reads {version2}.",
            version=version,
            version2=VERSION,
        )
        raise BadFile(problem, remedy=tr("Upgrade Greenroom, or load only its `source` folder."))
    try:
        manifest = Manifest.model_validate(document)
    except ValidationError as error:
        where = ".".join(map(str, error.errors()[0]["loc"])) or tr("its start")
        raise BadFile(
            tr("{manifest} is damaged at {where}.", manifest=MANIFEST, where=quoted(where)),
            remedy=tr(_AGAIN),
        ) from error
    folder = file.path.removesuffix(MANIFEST) + _SOURCE
    inside = (one for one in files if one.path.startswith(folder))
    return manifest, [Member(m.path.removeprefix(folder), m.size, m.open, m.fault) for m in inside]


async def has_edits(tx: Tx, canon_id: int) -> bool:
    query = sa.select(canon_people.c.id).filter_by(canon_id=canon_id, edited=True).limit(1)
    return await tx.value(query) is not None


async def put_names(tx: Tx, canon_id: int, manifest: Manifest) -> None:
    """In the place of the table that the canon has."""
    await library.touch(tx, canon_id)
    before = await read_names(tx, canon_id)
    await tx.run(canon_people.delete().filter_by(canon_id=canon_id))
    rows = []
    for person in manifest.people:
        particulars = person.model_dump(exclude={"names"})
        ids = {"person_id": await tx.insert(canon_people, canon_id=canon_id, **particulars)}
        rows += [name.model_dump() | ids | {"canon_id": canon_id} for name in person.names]
    await tx.insert_many(canon_names, rows)
    await renaming.note(tx, canon_id, renaming.changed_keys(before, await read_names(tx, canon_id)))


async def put_answers(
    tx: Tx, canon_id: int, manifest: Manifest, place_id: PlaceId, player_id: PlayerId
) -> None:
    """Claims are made of them again, and checked, as after any load. No reading is begun."""
    known = await ledger.answers_to(tx, canon_id, manifest.answers)
    new = {digest: one for digest, one in manifest.answers.items() if digest not in known}
    rows = [{"canon_id": canon_id, "digest": key, "answer": one} for key, one in new.items()]
    await tx.insert_many(canon_answers, rows)
    if rows and not await ledger.get_extraction(tx, canon_id):
        await ledger.ask_for(tx, canon_id, place_id, player_id)
        await ledger.change(tx, canon_id, state="done")
