"""What is said about a canon, in Discord, in the terminal and on the command line."""

from collections import Counter
from collections.abc import Sequence

from bot.commands.canon_reading_views import progress_text
from bot.commands.views import counted
from engine.canon.attachments import Standpoint
from engine.canon.intake import some_of
from engine.canon.opened import END, Place
from engine.canon.work import Form
from engine.names import name_key
from engine.play.canon.attaching import InUse
from engine.play.canon.keeping import Shelved
from engine.play.canon.loading import Loaded

_FORMS: dict[Form, str] = {
    "play": "a play",
    "screenplay": "a screenplay",
    "dialogue": "a `Name: line` script",
    "prose": "prose",
}
_PEOPLE_SHOWN = 12


def load_report(loaded: Loaded) -> list[str]:
    size = f"{counted(loaded.lines, 'line')} in {counted(loaded.scenes, 'scene')}"
    outcome = "Loaded" if loaded.is_new else "Updated"
    lines = [f"{outcome} “{loaded.stored.canon.name}”: {_forms(loaded.forms)}, {size}."]
    if not loaded.is_new:
        lines.append(_changes(loaded))
    people = counted(len(loaded.people), "named person", "named people")
    unnamed = f" Also {loaded.unnamed:,} without a name." if loaded.unnamed else ""
    return [*lines, f"{people}{': ' if loaded.people else ''}{_first(loaded.people)}.{unnamed}"]


def _changes(loaded: Loaded) -> str:
    stored = loaded.stored
    counts = {"added": stored.added, "changed": stored.changed, "unchanged": stored.unchanged}
    counts |= {"renamed": loaded.renamed, "dropped": stored.dropped}
    said = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    return f"Files: {said}" + (f" ({some_of(loaded.dropped)})." if loaded.dropped else ".")


def _forms(forms: Counter[Form]) -> str:
    if forms.total() == 1:
        return f"read as {_FORMS[next(iter(forms))]}"
    each = (f"{counted(n, 'file')} read as {_FORMS[form]}" for form, n in forms.most_common())
    return ", ".join(each)


def _first(names: Sequence[str]) -> str:
    return ", ".join(names[:_PEOPLE_SHOWN]) + (" and others" if names[_PEOPLE_SHOWN:] else "")


def shelf_lines(shelved: Shelved) -> list[str]:
    opened = shelved.opened
    scripts = opened.scripts.values()
    facts = [
        _forms(Counter(one.form for one in scripts)),
        counted(sum(one.lines for one in scripts), "line"),
        counted(sum(map(len, opened.headings.values())), "scene"),
        counted(len(opened.names.people), "person", "people"),
    ]
    users = [_first(shelved.cards), counted(shelved.chats, "chat") if shelved.chats else ""]
    attached = " · ".join(filter(None, users))
    lines = [" · ".join(filter(None, facts)), f"Attached to {attached or 'nothing yet'}"]
    lines.append(progress_text(shelved.progress))
    if opened.canon.is_loading:
        lines.append("Its load has not finished. If it was cut short, load it again.")
    elif not scripts:
        lines.append("It has no source yet. Load one under this name with `/admin canon load`.")
    return lines


def who_is(card: str, person: str | None, form: str = "", *, narrates: bool = False) -> str:
    if person is None and narrates:
        return f"{card} narrates it, and so knows all of it that a chat has come to."
    if person is None:
        return f"{card} is no one in it, and so witnessed none of it."
    return f"{card} is {person}{f' ({form})' if form else ''} in it."


def _known_as(card: str, standpoint: Standpoint) -> str | None:
    """It tells neither a name that is yet to be revealed, nor whose such a name is."""
    opened, person, until = standpoint.opened, standpoint.person, standpoint.until
    if person is None:
        return None
    own = [opened.is_revealed(one, until) for one in person.aliases if one.key == name_key(card)]
    return card if own and not any(own) else opened.name_of(person, until)


def use_field(used: InUse) -> tuple[str, str]:
    lines = [
        who_is(card, _known_as(card, one), one.form, narrates=one.knows_all)
        for card, one in used.cast.items()
    ]
    until, title = used.standpoint.until, used.standpoint.until_title
    if until == END:
        stands = "This chat stands at the end: all of it is known."
    elif until.position < 0:
        stands = (
            f"This chat stood at “{title}”, whose file is gone. Until it is set, none is known."
        )
    elif until == Place(0, 0):
        stands = "This chat stands at the start: none of it has happened yet."
    else:
        stands = f"This chat knows it up to the end of “{title}” (line {until.line:,})."
    return used.opened.canon.name, "\n".join([stands, *lines])
