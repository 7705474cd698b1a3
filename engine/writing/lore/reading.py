"""All the lore that one speaker may look up: the chat's own, and its lorebooks'."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, replace

from engine.lore.book import LoreEntry
from engine.lore.rules import rules_of
from engine.lore.shelf import Shelf, scan_settings
from engine.names import name_key
from engine.prompt.macros import Scope
from engine.prompt.offers import Moment
from engine.story.ids import NodeId
from engine.writing.lore.changes import Change, ChatLore, as_entry
from engine.writing.lore.finding import Index, books_of, ranked


@dataclass(frozen=True, slots=True)
class Page:
    entry: LoreEntry
    own: Change | None = None
    """None for a lorebook's entry."""

    def passed_on(self, change: Change) -> Change:
        """What takes an entry's place is for the same characters."""
        rules = rules_of(self.entry)
        names = sorted(rules.characters)
        if rules.characters_excluded:
            return replace(change, not_for=names)
        return replace(change, only_for=names)


def head_of(moment: Moment) -> NodeId:
    """A continuation keeps what its reply has written. A swipe does not."""
    continues = moment.trigger == "continue"
    return moment.branch.head_id if moment.branch and continues else moment.parent.id


class Reader:
    """It blocks, so make and use it in a thread."""

    def __init__(self, moment: Moment, shelf: Shelf, lore: ChatLore) -> None:
        self._moment, self._displaced = moment, lore.displaced
        self._books = books_of(shelf.stack(scan_settings(moment.settings)))
        self._own = [Page(as_entry(one), one) for one in reversed(lore.entries)]
        char, user = map(moment.expand, ("{{char}}", "{{user}}"))
        # A scope of its own, so that looking an entry up sets no variable.
        self._scope = Scope(char=char, user=user, seed=str(moment.parent.id), fields=moment.fields)
        self._scope.variables = deepcopy(moment.carried.get("variables", {}))
        self._scope.global_variables = deepcopy(moment.carried.get("global_variables", {}))

    def pages(self) -> Iterator[Page]:
        """The chat's own come first, the newest foremost."""
        yield from self._own
        yield from filter(None, map(self._page, range(len(self._books.entries))))

    def search(self, query: str) -> Iterator[Page]:
        indexes = Index([one.entry for one in self._own]), self._books.index()
        for in_books, number in ranked(query, indexes):
            if page := self._page(number) if in_books else self._own[number]:
                yield page

    def titled(self, title: str) -> Page | None:
        name = name_key(title)
        return next((one for one in self.pages() if name_key(self.title(one)) == name), None)

    def label_under(self, title: str) -> str:
        """Of the lorebook's entry that has this title, even if it is displaced."""
        name = name_key(title)
        for one, label in zip(self._books.entries, self._books.names, strict=True):
            if name_key(self._scope.expand(one.entry.label)) == name:
                return label
        return ""

    def title(self, page: Page) -> str:
        return page.own.title if page.own else self._scope.expand(page.entry.label)

    def keys(self, page: Page) -> list[str]:
        return list(page.own.keys if page.own else map(self._scope.expand, page.entry.keys))

    def content(self, page: Page) -> str:
        """What the lead has written is never read as macros."""
        return page.own.content if page.own else self._scope.expand(page.entry.content).strip()

    def _page(self, number: int) -> Page | None:
        one, moment = self._books.entries[number], self._moment
        if self._books.names[number] in self._displaced or not one.rules.allows(moment.character):
            return None
        is_due = one.rules.delay <= 2 * (moment.parent.turn_number + 1)
        return Page(one.entry) if is_due and one.rules.probability > 0 else None
