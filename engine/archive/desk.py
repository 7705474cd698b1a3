"""A world's files laid out for reading, and all that is found to be wrong with them."""

import io
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from engine.archive import prose
from engine.archive.yaml_text import BadYaml, from_yaml
from engine.errors import BadFile
from engine.files import one_line, parse_json, quoted, storable_text
from engine.names import counted, shorten

M = TypeVar("M", bound=BaseModel)

_FAULTS_A_FILE = 20
_IN_OUR_WORDS = {
    "missing": "is missing",
    "extra_forbidden": "is not a field of this file",
    "string_type": "should be a text, so put it in quotes",
    "model_type": "should be a set of `name: value` lines",
    "dict_type": "should be a set of `name: value` lines",
}


@dataclass(frozen=True, slots=True)
class Finding:
    path: str
    text: str

    def __str__(self) -> str:
        """One line, with none of a stranger's control codes."""
        line = shorten(one_line(f"{self.path}: {self.text}"), 600)
        return "".join(filter(str.isprintable, line))


class Desk:
    """Each reader returns None for a file that is missing or broken, once it has said so."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.problems: list[Finding] = []
        self.notes: list[Finding] = []
        """What does not stop an import, but will not be part of it."""
        self.checksums: Mapping[str, str] = {}
        self.unread = set(files)
        self._files = files
        self._folders: dict[str, set[str]] = defaultdict(set)
        for path in files:
            parts = path.split("/")
            for depth in range(1, len(parts) - 1):
                self._folders["/".join(parts[:depth])].add(parts[depth])

    def problem(self, path: str, text: str) -> None:
        self.problems.append(Finding(path, text))

    def note(self, path: str, text: str) -> None:
        self.notes.append(Finding(path, text))

    def has(self, path: str) -> bool:
        return path in self._files

    def folders(self, within: str) -> set[str]:
        return self._folders[within]

    def data(self, path: str, *, missing: str = "is missing.") -> bytes | None:
        self.unread.discard(path)
        if not self.has(path):
            self.problem(path, missing)
        return self._files.get(path)

    def text(self, path: str, *, missing: str = "is missing.") -> str | None:
        if (data := self.data(path, missing=missing)) is None:
            return None
        try:
            return storable_text(io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read())
        except UnicodeDecodeError as error:
            self.problem(path, f"is not UTF-8 (see byte {error.start + 1:,}). Save it as UTF-8.")
            return None

    def document(self, path: str) -> Any:
        if (text := self.text(path)) is None:
            return None
        try:
            document = from_yaml(text)
        except BadYaml as error:
            self.problem(path, str(error))
            return None
        if document is None:
            self.problem(path, "is empty. One that is meant to be holds {}, or [] for an index.")
        return document

    def yaml(self, path: str, shape: type[M]) -> M | None:
        document = self.document(path)
        return None if document is None else self.shaped(path, shape, document)

    def json(self, path: str, shape: type[M]) -> M | None:
        if (data := self.data(path)) is None:
            return None
        try:
            return self.shaped(path, shape, parse_json(data, path))
        except BadFile as refusal:
            self.refused(path, refusal)
            return None

    def lines(self, path: str, shape: type[M]) -> list[M]:
        """One for each line of JSON, as far as the first that is broken."""
        found = []
        for number, line in enumerate((self.text(path) or "").split("\n"), start=1):
            if not line.strip():
                continue
            try:
                value = parse_json(line.encode(), path)
            except BadFile:
                self.problem(path, f"line {number} is not valid JSON.")
                break
            if not (one := self.shaped(path, shape, value, within=f"line {number}")):
                break
            found.append(one)
        return found

    def refused(self, path: str, refusal: BadFile) -> None:
        self.problem(path, refusal.problem.removeprefix(f"{quoted(path)} "))

    def shaped(self, path: str, shape: type[M], value: object, *, within: str = "") -> M | None:
        try:
            return shape.model_validate(value, extra="forbid")
        except ValidationError as error:
            self.faults(path, error, within=within)
            return None

    def faults(self, path: str, error: ValidationError, *, within: str = "") -> None:
        for fault in error.errors(include_url=False)[:_FAULTS_A_FILE]:
            steps = (f"item {at + 1}" if isinstance(at, int) else at for at in fault["loc"])
            where = " > ".join(filter(None, (within, *steps))) or "it"
            what = _IN_OUR_WORDS.get(fault["type"]) or fault["msg"].removeprefix("Input ")
            self.problem(path, f"{where}{' ' if what[0].islower() else ': '}{what}.")
        if (more := error.error_count() - _FAULTS_A_FILE) > 0:
            self.problem(path, f"has {counted(more, 'more such fault')}.")

    def page(self, path: str, title: str, *, missing: str = "is missing.") -> str | None:
        """The text beneath the title."""
        if (text := self.text(path, missing=missing)) is None:
            return None
        found, body = prose.read_page(text)
        if found not in (None, one_line(title)):
            self.note(path, "its title has been edited, and only the text beneath it is read.")
        return body

    def sections(self, path: str, title: str, *, sole: str = "") -> dict[str, str] | None:
        """A text with no headings at all is the `sole` section, if just one is expected."""
        if (body := self.page(path, title)) is None:
            return None
        before, found = prose.read_sections(body)
        if before and sole and not found:
            return {sole: before}
        if before:
            self.problem(path, f"{quoted(before)} is under no heading, such as “## A name”.")
        sections: dict[str, str] = {}
        for heading, text in found:
            if heading in sections:
                self.problem(path, f"has two sections for {quoted(heading)}.")
            sections[heading] = text
        return sections

    def views(self, folder: str, *names: str, source: str) -> None:
        """Check that files which only show something are there, and as they were written."""
        for path in (f"{folder}/{name}" for name in names):
            if path not in self.checksums and not self.has(path):
                continue
            text = self.text(path)
            if text is not None and prose.checksum(text) != self.checksums.get(path):
                self.note(path, f"has been edited, but is not read back. Edit {source} instead.")
