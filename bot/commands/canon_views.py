"""What is said about a canon, in Discord, in the terminal and on the command line."""

from collections import Counter
from collections.abc import Sequence

from bot.commands.canon_reading_views import progress_text
from engine.canon.attachments import Standpoint
from engine.canon.intake import some_of
from engine.canon.opened import END, Place
from engine.canon.work import Form
from engine.locales import commas, sentences, tr, tr_later, trn
from engine.names import name_key
from engine.play.canon.attaching import InUse
from engine.play.canon.keeping import Shelved
from engine.play.canon.loading import Loaded

_FORMS: dict[Form, str] = {
    "play": tr_later("a play"),
    "screenplay": tr_later("a screenplay"),
    "dialogue": tr_later("a `Name: line` script"),
    "prose": tr_later("prose"),
}
_PEOPLE_SHOWN = 12


def load_report(loaded: Loaded) -> list[str]:
    size = tr(
        "{lines} in {scenes}",
        lines=trn("{count:,} line", "{count:,} lines", loaded.lines),
        scenes=trn("{count:,} scene", "{count:,} scenes", loaded.scenes),
    )
    lines = [
        tr(
            "Loaded “{name}”: {forms}, {size}."
            if loaded.is_new
            else "Updated “{name}”: {forms}, {size}.",
            name=loaded.stored.canon.name,
            forms=_forms(loaded.forms),
            size=size,
        )
    ]
    if not loaded.is_new:
        lines.append(_changes(loaded))
    people = trn("{count:,} named person", "{count:,} named people", len(loaded.people))
    named = (
        tr("{people}: {names}.", people=people, names=_first(loaded.people))
        if loaded.people
        else tr("{statement}.", statement=people)
    )
    unnamed = tr("Also {unnamed:,} without a name.", unnamed=loaded.unnamed)
    return [*lines, sentences(named, unnamed if loaded.unnamed else "")]


def _changes(loaded: Loaded) -> str:
    stored = loaded.stored
    counts = {
        tr_later("{count:,} added"): stored.added,
        tr_later("{count:,} changed"): stored.changed,
        tr_later("{count:,} unchanged"): stored.unchanged,
        tr_later("{count:,} renamed"): loaded.renamed,
        tr_later("{count:,} dropped"): stored.dropped,
    }
    said = commas(tr(what, count=count) for what, count in counts.items() if count)
    if loaded.dropped:
        return tr("Files: {counts} ({dropped}).", counts=said, dropped=some_of(loaded.dropped))
    return tr("Files: {counts}.", counts=said)


def _forms(forms: Counter[Form]) -> str:
    if forms.total() == 1:
        return tr("read as {forms}", forms=tr(_FORMS[next(iter(forms))]))
    each = (
        tr(
            "{files} read as {forms}",
            files=trn("{count:,} file", "{count:,} files", n),
            forms=tr(_FORMS[form]),
        )
        for form, n in forms.most_common()
    )
    return commas(each)


def _first(names: Sequence[str]) -> str:
    shown = commas(names[:_PEOPLE_SHOWN])
    return tr("{names} and others", names=shown) if names[_PEOPLE_SHOWN:] else shown


def shelf_lines(shelved: Shelved) -> list[str]:
    opened = shelved.opened
    scripts = opened.scripts.values()
    facts = [
        _forms(Counter(one.form for one in scripts)),
        trn("{count:,} line", "{count:,} lines", sum(one.lines for one in scripts)),
        trn("{count:,} scene", "{count:,} scenes", sum(map(len, opened.headings.values()))),
        trn("{count:,} person", "{count:,} people", len(opened.names.people)),
    ]
    users = [
        _first(shelved.cards),
        trn("{count:,} chat", "{count:,} chats", shelved.chats) if shelved.chats else "",
    ]
    attached = " · ".join(filter(None, users))
    lines = [
        " · ".join(filter(None, facts)),
        (
            tr("Attached to {attached}", attached=attached)
            if attached
            else tr("Attached to nothing yet")
        ),
    ]
    lines.append(progress_text(shelved.progress))
    if opened.canon.is_loading:
        lines.append(tr("Its load has not finished. If it was cut short, load it again."))
    elif not scripts:
        lines.append(tr("It has no source yet. Load one under this name with `/admin canon load`."))
    return lines


def who_is(card: str, person: str | None, form: str = "", *, narrates: bool = False) -> str:
    if person is None and narrates:
        return tr("{card} narrates it, and so knows all of it that a chat has come to.", card=card)
    if person is None:
        return tr("{card} is no one in it, and so witnessed none of it.", card=card)
    return tr(
        "{card} is {person} in it.", card=card, person=f"{person} ({form})" if form else person
    )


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
        stands = tr("This chat stands at the end: all of it is known.")
    elif until.position < 0:
        stands = tr(
            "This chat stood at “{title}”, whose file is gone. Until it is set, none is known.",
            title=title,
        )
    elif until == Place(0, 0):
        stands = tr("This chat stands at the start: none of it has happened yet.")
    else:
        stands = tr(
            "This chat knows it up to the end of “{title}” (line {line:,}).",
            title=title,
            line=until.line,
        )
    return used.opened.canon.name, "\n".join([stands, *lines])
