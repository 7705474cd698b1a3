"""`/admin canon`: the table of names."""

from typing import Annotated, Literal

from bot.commands.canon_arguments import Which, Who, canons_meant, people_named
from bot.commands.kit import Arg, Context, action, command
from bot.commands.views import Answer, Button, View, bullets, page_buttons, page_of
from engine.canon import positions
from engine.canon.editing import Editor
from engine.canon.names import Alias, Person
from engine.canon.opened import Opened
from engine.canon.work import NameKind, Standing
from engine.locales import commas, tr, tr_later, trc, trc_later, trn
from engine.names import name_key, shorten
from engine.play.canon import keeping, naming
from engine.play.canon.naming import Edit, Profile

_NOT_NAMES: dict[Standing, str] = {
    "relative": tr_later("an unnamed relative"),
    "role": tr_later("a generic role"),
    "unknown": tr_later("an unknown speaker"),
    "player": tr_later("the player"),
}
_NAME_KINDS = trc_later(
    "kind of name", "code name", "real", "former", "false", "title", "nickname", "spelling"
)
_NAMES_SHOWN = 40


async def _their_names(context: Context) -> list[str]:
    typed = context.values.get("person", "")
    people = filter(None, [one.names.meant(typed) for one in await canons_meant(context)])
    return [alias.text for person in people for alias in person.aliases]


async def _all_names(context: Context) -> list[str]:
    meant = await canons_meant(context)
    return [found[0].text for one in meant for found in one.names.by_key.values()]


async def _files(context: Context) -> list[str]:
    return [path for one in await canons_meant(context) for path in one.by_path]


async def _positions(context: Context) -> list[str]:
    meant = await canons_meant(context)
    return [positions.START, *(name for one in meant for name in positions.choices(one))]


TheirName = Annotated[str, Arg("Which of their names", _their_names)]
AlternateForm = Annotated[str | None, Arg("The alternate form that goes by it, or “none”")]
Revealed = Annotated[
    str | None, Arg("Where the source reveals it, if that is a spoiler", _positions)
]
Description = Annotated[str | None, Arg("Who they are, in a line")]


@command("admin canon people")
async def people(context: Context, person: Who = "", canon: Which = "") -> Answer:
    """List a canon's people, or show one with all their names"""
    if not person:
        opened = await keeping.open_canon(context.engine, context.seat, canon)
        return await people_page.run(context, opened.canon.id, 0)
    which = await keeping.home_of(context.engine, context.seat, canon, person)
    return _profile_view(await naming.profile(context.engine, context.seat, which, person))


@action("canon-people")
async def people_page(context: Context, canon_id: int, page: int) -> Answer:
    opened = await keeping.open_canon(context.engine, context.seat, canon_id)
    found = sorted(opened.names.people.values(), key=lambda one: not one.is_named)
    return View(
        "" if found else tr("No one was found in it. `/admin canon introduce` adds a person."),
        title=tr("People of {name}", name=opened.canon.name),
        fields=[(opened.names.distinct(one), _summary(one)) for one in page_of(found, page)],
        footer=tr(
            "{persons} · Name one to see more",
            persons=trn("{count:,} person", "{count:,} people", len(found)),
        ),
        buttons=page_buttons(len(found), page, lambda to: people_page.id(canon_id, to)),
    )


@command("admin canon name")
async def name_(
    context: Context,
    person: Who,
    name: Annotated[str, Arg("A new name for them, or one to change", _their_names)],
    kind: Annotated[NameKind | None, Arg("What kind of name it is")] = None,
    form: AlternateForm = None,
    revealed: Revealed = None,
    canon: Which = "",
) -> Answer:
    """Give someone another name, or change one"""

    async def change(editor: Editor, opened: Opened) -> int:
        since = naming.since(opened, revealed)
        return await editor.name(editor.names.pick(person), name, kind, _cleared(form), since)

    return await _edit(context, canon, person, change)


@command("admin canon unname")
async def unname(context: Context, person: Who, name: TheirName, canon: Which = "") -> Answer:
    """Take a name away from someone. With their last name, they go too"""
    return await _edit(context, canon, person, lambda e, _: e.unname(e.names.pick(person), name))


@command("admin canon person")
async def person_(
    context: Context,
    person: Who,
    rename: Annotated[str | None, Arg("The name to show them by")] = None,
    standing: Annotated[Standing | None, Arg("Named, or what they are if it is no name")] = None,
    gender: Annotated[Literal["female", "male", "none"] | None, Arg("For “her brother”")] = None,
    description: Description = None,
    canon: Which = "",
) -> Answer:
    """Rename or describe someone, or mark theirs as not being a name"""
    if all(given is None for given in (rename, standing, gender, description)):
        return await people.run(context, person, canon)

    async def change(editor: Editor, _: Opened) -> int:
        return await editor.describe(
            editor.names.pick(person),
            name=rename,
            standing=standing,
            gender="" if gender == "none" else gender,
            description=_cleared(description),
        )

    return await _edit(context, canon, person, change)


@command("admin canon introduce")
async def introduce(
    context: Context,
    name: Annotated[str, Arg("Their name, as the source writes it")],
    description: Description = None,
    canon: Which = "",
) -> Answer:
    """Add a person who was missed"""
    return await _edit(context, canon, "", lambda e, _: e.introduce(name, description or ""))


@command("admin canon merge")
async def merge(
    context: Context,
    person: Who,
    into: Annotated[str, Arg("Who they really are", people_named)],
    form: Annotated[str | None, Arg("If they are an alternate form, which: “young”")] = None,
    revealed: Revealed = None,
    canon: Which = "",
) -> Answer:
    """Make two people one. Their lines and relations are all kept"""

    async def change(editor: Editor, opened: Opened) -> int:
        both = editor.names.pick(person), editor.names.pick(into)
        return await editor.merge(*both, _cleared(form), naming.since(opened, revealed))

    return await _edit(context, canon, into, change)


@command("admin canon split")
async def split(
    context: Context,
    person: Who,
    name: TheirName,
    to: Annotated[str, Arg("Whose it is. With none, a new person's", people_named)] = "",
    canon: Which = "",
) -> Answer:
    """Say that one of someone's names, with its lines, is another person"""

    async def change(editor: Editor, _: Opened) -> int:
        other = editor.names.pick(to) if to else None
        return await editor.split(editor.names.pick(person), name, other)

    return await _edit(context, canon, person, change)


@command("admin canon namesake")
async def namesake(
    context: Context,
    name: Annotated[str, Arg("The name that two people have", _all_names)],
    file: Annotated[str, Arg("The file in which it means the other one", _files)],
    person: Annotated[str, Arg("That other one, or a name for a new person", people_named)] = "",
    canon: Which = "",
) -> Answer:
    """Say that in one file a name means someone else"""

    async def change(editor: Editor, opened: Opened) -> int:
        known = editor.names.called(person) or editor.names.meant(person)
        who = editor.names.pick(person) if known else person.strip()
        return await editor.namesake(name, positions.file_named(opened, file).path, who)

    return await _edit(context, canon, name, change)


async def _edit(context: Context, canon: str, person: str, change: Edit) -> View:
    which = await keeping.home_of(context.engine, context.seat, canon, person)
    profile = await naming.edit(context.engine, context.seat, which, change)
    return _profile_view(profile, tr("Changed. It holds from the next reply."))


def _cleared(typed: str | None) -> str | None:
    """Discord cannot send an empty text."""
    return "" if typed and name_key(typed) == "none" else typed


def _standing(person: Person) -> str:
    return (
        ""
        if person.is_named
        else (tr("Not a name: {standing}", standing=tr(_NOT_NAMES[person.standing])))
    )


def _summary(person: Person) -> str:
    others = dict.fromkeys(one.text for one in person.aliases if one.key != name_key(person.name))
    parts = (
        _standing(person),
        person.description,
        others and tr("Also {items}", items=commas(others)),
    )
    return " · ".join(shorten(part, 150) for part in parts if part) or tr("No other names")


def _profile_view(profile: Profile | None, outcome: str = "") -> View:
    if profile is None:
        return View(tr("They are removed. `/admin canon introduce` brings them back."))
    opened, person = profile.opened, profile.person
    lines = [_alias_line(opened, one) for one in person.aliases[:_NAMES_SHOWN]]
    return View(
        "\n".join(filter(None, (outcome, _standing(person), person.description))),
        title=opened.names.distinct(person),
        fields=[(tr("Names"), bullets(lines[at : at + 10])) for at in range(0, len(lines), 10)],
        footer=tr(
            "Present in {passages}, speaks in {speaks:,} and is named in {named:,}",
            passages=trn("{count:,} passage", "{count:,} passages", profile.present),
            speaks=profile.speaks,
            named=profile.named,
        ),
        buttons=[Button(tr("All people"), people_page.id(opened.canon.id, 0))],
    )


def _alias_line(opened: Opened, alias: Alias) -> str:
    others = [one for one in opened.names.called(alias.text) if one.id != alias.person_id]
    facts = (
        trc("kind of name", alias.kind) if alias.kind in _NAME_KINDS else "",
        alias.form and tr("form: {form}", form=alias.form),
        alias.only_in and tr("only in {only_in}", only_in=alias.only_in),
        alias.since_path
        and tr(
            "revealed at {since_path}, line {since_line}",
            since_path=alias.since_path,
            since_line=alias.since_line,
        ),
        others and tr("shared with {items}", items=commas(map(opened.names.distinct, others[:3]))),
    )
    said = "; ".join(str(fact) for fact in facts if fact)
    return f"{alias.text} ({said})" if said else alias.text
