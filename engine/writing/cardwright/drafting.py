"""Writing a new card from the interview, in three calls that each build on the last."""

from typing import Annotated

from engine.days.evidence import adds_nothing
from engine.files import one_line, storable_text
from engine.locales import english, tr, tr_later
from engine.lore.book import LoreEntry
from engine.models.shapes import Most
from engine.names import name_key, shorten
from engine.prompt.budget import head
from engine.prompt.templates import render
from engine.settlement.answers import Answer, Some
from engine.writing.cardwright.drafts import Body
from engine.writing.cardwright.interview import notes_for
from engine.writing.cardwright.polish import CHAR, USER, firing_keys, greeting, prose, with_macros
from engine.writing.cardwright.sheet import NEW_GREETING, NEW_LORE, Sheet
from engine.writing.cardwright.writer import Writer

_LONG, _MEDIUM, _SHORT = 1_600, 1_100, 600
_SHORTEST_GREETING = 30
UNNAMED = "Unnamed"


class Profile(Answer):
    name: Annotated[str, Most(40)] = ""
    description: Annotated[str, Most(_LONG)]
    personality: Annotated[str, Most(_SHORT)] = ""
    scenario: Annotated[str, Most(_SHORT)] = ""
    pitch: Annotated[str, Most(160)] = ""
    tags: Annotated[Some[Annotated[str, Most(24)]], Most(4)] = []


class Example(Answer):
    player: Annotated[str, Most(160)]
    character: Annotated[str, Most(320)]


class Voice(Answer):
    first_message: Annotated[str, Most(_MEDIUM)]
    other_opening: Annotated[str, Most(_MEDIUM)] = ""
    examples: Annotated[Some[Example], Most(3)] = []


class Entry(Answer):
    title: Annotated[str, Most(50)]
    content: Annotated[str, Most(_SHORT)]
    keys: Annotated[Some[Annotated[str, Most(30)]], Most(6)] = []


class Lore(Answer):
    entries: Annotated[Some[Entry], Most(6)]


async def write_profile(writer: Writer, body: Body, sheet: Sheet) -> list[str]:
    """Each of the three fills in the sheet, and returns what the admin should know."""
    answer = await writer.ask(Profile, *_prompt(writer, "profile", body, sheet), heat=0.8)
    answer = answer or Profile(description="")
    name = shorten(one_line(storable_text(answer.name)).strip("\"'“”*"), 60)
    name = name if name and "{" not in with_macros(name) else UNNAMED
    sheet.put("name", name)
    notes = [tr("The model gave it no name.")] if name == UNNAMED else []
    if not (description := prose(answer.description, _LONG)):
        description = notes_for(body, budget_tokens=4_000)
        notes.append(tr("The model wrote no description, so your answers stand in for one."))
    sheet.put("description", with_macros(description))
    sheet.put("personality", with_macros(prose(answer.personality, _SHORT)))
    sheet.put("scenario", with_macros(prose(answer.scenario, _SHORT)))
    sheet.put("creator_notes", with_macros(one_line(prose(answer.pitch, 160))))
    sheet.put("tags", storable_text(", ".join(answer.tags)))
    return notes


async def write_voice(writer: Writer, body: Body, sheet: Sheet) -> list[str]:
    rules, question = _prompt(writer, "voice", body, sheet)
    name = sheet.speaker
    whole: list[str] = []
    shortened: list[str] = []
    examples: list[Example] = []
    for reminder in ("", f"\nWrite nothing that {USER} says, does, thinks or feels."):
        if not (answer := await writer.ask(Voice, rules, question + reminder, heat=0.9)):
            break
        examples = examples or answer.examples
        for written in (answer.first_message, answer.other_opening):
            text, cut = greeting(prose(written, _MEDIUM), name)
            known = (*whole, str(sheet.value("description")), str(sheet.value("scenario")))
            if len(text.encode()) >= _SHORTEST_GREETING and not any(
                adds_nothing(text, other) for other in known
            ):
                (shortened if cut else whole).append(text)
        if len(whole) >= 2:
            break
    greetings = list(dict.fromkeys([*whole, *shortened]))[:2]
    for key, text in zip(("first_mes", NEW_GREETING), greetings, strict=False):
        sheet.put(key, text)
    sheet.put("mes_example", _dialogue(examples, name))
    cut = any(text not in whole for text in greetings)
    return [tr("A greeting was cut short where it began to act for the player.")] if cut else []


async def write_lore(writer: Writer, body: Body, sheet: Sheet) -> list[str]:
    answer = await writer.ask(Lore, *_prompt(writer, "lore", body, sheet), heat=0.7)
    for written in answer.entries if answer else ():
        add_entry(sheet, written)
    return []


def add_entry(sheet: Sheet, written: Entry) -> None:
    """Unless it has no key that could fire, or says what another does."""
    title = one_line(with_macros(written.title)).replace(CHAR, sheet.speaker)
    content = with_macros(prose(written.content, _SHORT))
    keys = firing_keys(map(with_macros, written.keys), title, content, sheet.speaker)
    known = any(
        name_key(other.title) == name_key(title) or name_key(other.content) == name_key(content)
        for other in sheet.entries.values()
    )
    if keys and content and not known and not adds_nothing(content, title):
        sheet.put_entry(NEW_LORE, LoreEntry(title=title, content=content, keys=keys))


def lacking(sheet: Sheet) -> list[str]:
    """What a good card has, and this one has not."""
    wanted = {
        tr_later("description"): sheet.value("description"),
        tr_later("personality"): sheet.value("personality"),
        tr_later("scenario"): sheet.value("scenario"),
        tr_later("first message"): sheet.value("first_mes"),
        tr_later("alternate greeting"): sheet.value("alternate_greetings"),
        tr_later("example dialogue"): sheet.value("mes_example"),
        tr_later("lore"): sheet.entries,
    }
    return [name for name, value in wanted.items() if not value]


def card_so_far(sheet: Sheet, *, budget_tokens: int, but: str = "") -> str:
    shown = ("name", "description", "personality", "scenario", "first_mes")
    parts = [part for part in sheet.parts() if part.key in shown and part.key != but and part.text]
    share = budget_tokens // max(len(parts) - 1, 1) - 10
    texts = [(english(part.label), head(part.text, budget_tokens=share)) for part in parts]
    return render(__package__, "prompts/card", parts=texts).replace(CHAR, sheet.speaker)


def _prompt(writer: Writer, task: str, body: Body, sheet: Sheet) -> tuple[str, str]:
    rules = writer.rules(task, writer.language or writer.language_of(body.admins_words))
    room = writer.side.room(rules) - 60
    card = card_so_far(sheet, budget_tokens=room // 2)
    notes = notes_for(body, budget_tokens=writer.side.room(rules, card) - 60)
    order = render(__package__, "prompts/order", task=task, name=sheet.speaker)
    return rules, "\n\n".join(filter(None, (notes, card, order)))


def _dialogue(examples: list[Example], name: str) -> str:
    blocks = []
    for example in examples:
        said = with_macros(one_line(example.player)).removeprefix(f"{USER}:").strip()
        reply, _ = greeting(prose(example.character, 320), name)
        # A small model puts the speakers' names where their words should be.
        if said and reply and said not in (USER, CHAR) and reply not in (USER, CHAR, said):
            blocks.append(f"<START>\n{USER}: {said}\n{CHAR}: {reply}")
    return "\n".join(dict.fromkeys(blocks))
