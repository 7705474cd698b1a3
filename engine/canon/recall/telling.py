"""A recollection, in the words that the lead is given."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from engine.canon.attachments import Standpoint
from engine.canon.recall.recollection import Evidence, Recollection
from engine.names import counted, name_key
from engine.prompt.templates import render
from engine.prompt.transcript import as_text

_MOST_NAMES = 12
_KINDS = {
    "code name": "code name",
    "real": "real name",
    "former": "former name",
    "false": "false name",
    "title": "title",
    "nickname": "nickname",
}
_PADDING = re.compile(r"[^\S\n]+")


def lines_of(first: int, last: int) -> str:
    return f"line {first}" if first == last else f"lines {first}-{last}"


def spelled(one: Evidence) -> str:
    """The source's blank lines and indents cost tokens, and say nothing."""
    quote = one.quote
    text = "\n".join(filter(None, map(str.strip, _PADDING.sub(" ", quote.text).splitlines())))
    lines = lines_of(quote.first, quote.last)
    return as_text(render(__package__, "prompts/evidence", one=one, text=text, lines=lines))


def summary(found: Recollection) -> str:
    if not (found.evidence or found.people or found.missing):
        return "0 hits, as the input asks nothing of it"
    cover = "partial" if found.is_partial else "whole" if found.evidence else "none"
    lists = {
        "matched words": found.matched,
        "words not found": found.missing,
        "people asked about": [one.name for one in found.people],
        "people covered": [one.name for one in found.covered],
    }
    parts = (f"{name}: {', '.join(some) or 'none'}" for name, some in lists.items())
    return "; ".join([counted(len(found.evidence), "hit"), *parts, f"cover: {cover}"])


@dataclass(frozen=True, slots=True)
class Teller:
    standpoint: Standpoint
    character: str
    """The card's name for itself."""

    def who(self) -> str:
        opened, person = self.standpoint.opened, self.standpoint.person
        names: dict[str, str] = {}
        for alias in sorted(person.aliases if person else (), key=lambda a: a.kind not in _KINDS):
            if opened.is_revealed(alias, self.standpoint.until):
                kind = f"in your form “{alias.form}”" if alias.form else _KINDS.get(alias.kind)
                names.setdefault(alias.key, f"{alias.text} ({kind})" if kind else alias.text)
        name = opened.name_of(person, self.standpoint.until) if person else ""
        names.pop(name_key(name), None)
        return as_text(self._render("who", name=name, names=list(names.values())[:_MOST_NAMES]))

    def found(
        self,
        memories: Sequence[Evidence],
        relations: Sequence[Evidence],
        timeline: Sequence[Evidence],
    ) -> str:
        scripts = self.standpoint.opened.scripts
        told = sorted(memories, key=lambda one: (scripts[one.script_id].position, one.quote.first))
        parts = {"memories": told, "relations": relations, "timeline": timeline}
        return self._render("found", **{k: list(map(spelled, some)) for k, some in parts.items()})

    def gaps(self, found: Recollection, is_in_play: Callable[[str], bool] = lambda _: False) -> str:
        """Empty if there are none. What the chat has spoken of is no gap."""
        people = found.people if found.tests else ()
        strangers = [one for one in people if one.known != "met" and not is_in_play(one.name)]
        missing = [word for word in found.missing if found.tests and not is_in_play(word)]
        if not found.is_unknown:
            missing += [one.name for one in people if one.known == "met" and not one.covered]
        if not (strangers or missing):
            return ""
        gaps = {"strangers": strangers, "missing": missing, "unknown": found.is_unknown}
        return as_text(self._render("gaps", **gaps))

    def _render(self, name: str, /, **values: object) -> str:
        standpoint = self.standpoint
        return render(
            __package__,
            f"prompts/{name}",
            character=as_text(self.character),
            person=standpoint.person,
            knows_all=standpoint.knows_all,
            work=standpoint.opened.canon.name,
            form=standpoint.form,
            until=standpoint.until_title,
            **values,
        )
