"""Telling the person who loads a card which parts of it have no effect here."""

from collections.abc import Iterator

from engine.cards.assets import DEFAULT_URI, assets_of, icon_of, uri_of
from engine.cards.card import Card, card_fields, written_name
from engine.file_fields import Fields
from engine.files import quoted
from engine.locales import tr
from engine.lore.notes import content_notes, lorebook_notes
from engine.prompt.markup import has_html


def card_notes(card: Card) -> Iterator[str]:
    if not written_name(card.raw):
        yield tr(
            "The card has no name, so it is called {name}, after its file.", name=quoted(card.name)
        )
    if not card.greetings:
        yield tr("The card has no greeting.")
    if any(map(has_html, card.greetings)):
        yield tr(
            "HTML in greetings is shown as plain formatting, without styles, scripts or images."
        )
    yield from _unused_parts(card)
    prompted = (
        card.description,
        card.personality,
        card.scenario,
        card.example_dialogue,
        card.system_prompt,
        card.post_history_instructions,
        card.depth_prompt,
        *card.greetings,
    )
    yield from content_notes(prompted, where=tr("the card"))
    if card.book:
        yield from lorebook_notes(card.book)


def count_regex_scripts(card: Card) -> int:
    return len(card.regex_scripts)


def world_of(card: Card) -> str:
    """The name of the lorebook that SillyTavern has linked to it."""
    return Fields(card.extensions).text("world")


def missing_book_note(world: str) -> str:
    return tr(
        "The card names a lorebook, {world}, that is not inside it. Load that too, with `/admin"
        " import`.",
        world=quoted(world),
    )


def _unused_parts(card: Card) -> Iterator[str]:
    fields, extensions = card_fields(card.raw), Fields(card.extensions)
    risu = Fields(extensions.get("risuai"))
    if _has_helper_scripts(extensions) or risu.get("triggerscript", "virtualscript"):
        yield tr("The card's helper scripts are kept but never run.")
    if risu.get("customScripts"):
        yield tr("The card's RisuAI regex scripts are kept but not applied.")
    if risu.get("backgroundHTML"):
        yield tr("The card's RisuAI background, which is HTML, is kept but not shown.")
    if not card.book and (world := world_of(card)):
        yield missing_book_note(world)
    if fields.texts("group_only_greetings"):
        yield tr("Greetings meant only for groups are kept but not offered.")
    icon = icon_of(card.raw)
    extra = (one for one in assets_of(card.raw) if one is not icon and uri_of(one) != DEFAULT_URI)
    if next(extra, None) or risu.get("additionalAssets") or risu.get("emotions"):
        yield tr("The card's extra assets, such as sprites and backgrounds, are not used.")


def _has_helper_scripts(extensions: Fields) -> bool:
    helper = extensions.get("tavern_helper")
    if isinstance(helper, dict):
        helper = Fields(helper).get("scripts")
    return bool(helper or extensions.get("TavernHelper_scripts"))
