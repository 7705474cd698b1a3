"""Looking lore up, and changing the chat's own."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Annotated, Any, TypeVar

from pydantic import AliasChoices, BeforeValidator, Field

from engine.files import one_line, quoted, storable_text
from engine.lore.book import bare_content, split_keys
from engine.lore.patterns import is_pattern
from engine.lore.sandbox import in_pattern_thread
from engine.models.tokens import estimate_tokens
from engine.models.tools import Arguments, BadCall, ExactArguments, function
from engine.names import name_key, shorten
from engine.prompt.budget import head
from engine.prompt.transcript import as_text
from engine.search.terms import stem, words
from engine.story.turns import read_turns
from engine.writing.lore import gate
from engine.writing.lore.changes import (
    MAX_CONTENT_LENGTH,
    MAX_KEY_LENGTH,
    MAX_KEYS,
    MAX_TITLE_LENGTH,
    Change,
    ChatLore,
    lore_at,
)
from engine.writing.lore.claims import Claim, cast_of
from engine.writing.lore.grounds import TURNS_TRACED, borrowed, inherited
from engine.writing.lore.reading import Reader, head_of
from engine.writing.tools.desk import Desk

T = TypeVar("T")

_BEST = 3
# "Remember this" may mean anything in so many turns.
_RECENT_TURNS = 6
_LONGEST_QUERY = 500
# For the line that ends a list which was cut short.
_MORE_TOKENS = 20
_PROPOSED = (
    "Not done: no player asked for it. They will be shown it as a proposal, and may approve it"
    " later. Do not wait or ask; go on with the reply."
)


def _or_else(*names: str, **options: Any) -> Any:
    """The first name is declared. Models also use the others."""
    return Field(validation_alias=AliasChoices(*names), **options)


def _joined(given: object) -> object:
    return ", ".join(map(str, given)) if isinstance(given, list) else given


Listed = Annotated[str, BeforeValidator(_joined)]


class Sought(Arguments):
    query: Listed = _or_else("query", "q", "keywords", "keyword", "search", "text", "title", "name")


class Titled(ExactArguments):
    title: str = _or_else("title", "name", "entry", "comment", "id", "key")


class Written(ExactArguments):
    title: str = _or_else("title", "name", "comment", "topic")
    content: str = _or_else("content", "text", "body", "description", "entry", "value")
    keys: Listed = _or_else("keys", "keywords", "key", "triggers", "tags", default="")


@function(doing="Looking up lore")
async def lorebook_search(desk: Desk, given: Sought) -> str:
    """Find the 3 best lore entries."""
    if len(given.query) > _LONGEST_QUERY or not given.query.strip():
        raise BadCall("The query must be a name or a few words.")

    def found(reader: Reader) -> str:
        told = ((reader.title(one), reader.content(one)) for one in reader.search(given.query))
        texts = [
            as_text(f"{title}: {content}") for title, content in islice(told, _BEST) if content
        ]
        # What a short entry leaves of its share goes to the longer ones.
        left = desk.result_tokens
        for done, at in enumerate(sorted(range(len(texts)), key=lambda at: len(texts[at]))):
            texts[at] = head(texts[at], budget_tokens=left // (len(texts) - done) - 3)
            left -= estimate_tokens(texts[at]) + 3
        return "\n\n".join(filter(None, texts)) or "No lore matches that."

    return await _reading(desk, await _lore(desk), found)


@function(doing="Looking up lore")
async def lorebook_list(desk: Desk, given: Arguments) -> str:
    """List lore titles."""

    def listed(reader: Reader) -> str:
        titles: list[str] = []
        pages, left = list(reader.pages()), desk.result_tokens - _MORE_TOKENS
        for page in pages:
            title = as_text(shorten(one_line(reader.title(page)), MAX_TITLE_LENGTH))
            if (left := left - estimate_tokens(f"{title}\n")) < 0:
                titles.append(f"…and {len(pages) - len(titles)} more: use lorebook_search.")
                break
            titles.append(title)
        return "\n".join(titles) or "There is no lore."

    return await _reading(desk, await _lore(desk), listed)


@function(doing="Writing lore")
async def lorebook_write(desk: Desk, given: Written) -> str:
    """Save or replace an entry when a player asks you to remember. keys: words that recall it."""
    title, content = one_line(given.title), bare_content(storable_text(given.content))
    if not (title and content):
        raise BadCall("An entry needs a title and content.")
    if len(title) > MAX_TITLE_LENGTH or len(content) > MAX_CONTENT_LENGTH:
        raise BadCall(
            f"A title may have {MAX_TITLE_LENGTH} characters, and content {MAX_CONTENT_LENGTH}."
            " Shorten it."
        )

    def written(reader: Reader) -> tuple[Change, list[str]]:
        old = reader.titled(title)
        keys = split_keys(given.keys) or (reader.keys(old) if old else _keys_in(title))
        plain = (one_line(key) for key in keys if len(key) <= MAX_KEY_LENGTH)
        by_name = {name_key(key): key for key in (title, *plain) if key and not is_pattern(key)}
        change = Change(
            title=title,
            content=content,
            keys=list(by_name.values())[:MAX_KEYS],
            displaces=reader.label_under(title),
        )
        if not old:
            return change, [title] if change.displaces else []
        amends = old.own is not None and old.own is lore.latest.get(change.name)
        change = replace(change, constant=old.entry.constant, grounds={"amends": amends})
        return old.passed_on(change), [] if old.own else [title, *reader.keys(old)]

    moment, lore = desk.moment, await _lore(desk)
    change, replaces = await _reading(desk, lore, written)
    now = lore.known_to(moment.viewpoint, moment.character).latest.get(change.name)
    if now and now.says_the_same(change):
        return "That is already saved."
    async with desk.stacks.db.read() as tx:
        from_depth = max(0, moment.parent.depth - TURNS_TRACED)
        turns = await read_turns(tx, moment.parent, from_depth=from_depth)
        cast = await cast_of(tx, moment.chat.id)
    # A message that has just been deleted is still in the prompt that the model is answering.
    as_told = {turn.node.id: turn for turn in moment.history}
    earlier = (said for turn in turns for said in as_told.get(turn.node.id, turn).inputs)
    taken = borrowed(f"{title}\n{content}", moment.inputs, earlier)
    taken = {**inherited(content, now), **taken} if now else taken
    change = replace(change, grounds={**change.grounds, "borrowed": taken})
    story = list(moment.recent)
    for turn in turns[-_RECENT_TURNS:]:
        story += [*(said.text for said in turn.inputs), *(part.text for part in turn.reply.parts)]
    claim = Claim(change, cast, "\n".join(story), replaces)
    return "Saved." if _submit(desk, lore, claim) else _PROPOSED


@function(doing="Changing lore")
async def lorebook_delete(desk: Desk, given: Titled) -> str:
    """Delete a lore entry when a player asks."""
    title = one_line(given.title[:_LONGEST_QUERY])

    def deleted(reader: Reader) -> Change:
        if old := reader.titled(title):
            change = Change(title=reader.title(old), displaces=reader.label_under(title))
            return old.passed_on(change)
        near = [quoted(reader.title(one)) for one in islice(reader.search(title), _BEST)]
        hint = f" Did you mean {' or '.join(near)}?" if near else ""
        raise BadCall(as_text(f"No entry has that title.{hint}"))

    lore = await _lore(desk)
    change = await _reading(desk, lore, deleted)
    async with desk.stacks.db.read() as tx:
        claim = Claim(change, await cast_of(tx, desk.moment.chat.id))
    return "Deleted." if _submit(desk, lore, claim) else _PROPOSED


TOOLS = (lorebook_search, lorebook_list, lorebook_write, lorebook_delete)


async def _lore(desk: Desk) -> ChatLore:
    async with desk.stacks.db.read() as tx:
        return (await lore_at(tx, head_of(desk.moment))).after(desk.lore_changes)


async def _reading(desk: Desk, lore: ChatLore, read: Callable[[Reader], T]) -> T:
    async with desk.stacks.db.read() as tx:
        shelf = await desk.stacks.shelves.of_chat(tx, desk.moment.chat.id)
    known = lore.known_to(desk.moment.viewpoint, desk.moment.character)
    return await in_pattern_thread(lambda: read(Reader(desk.moment, shelf, known)))


def _submit(desk: Desk, lore: ChatLore, claim: Claim) -> bool:
    """Returns whether it is to land."""
    moment = desk.moment
    if not moment.branch or moment.whispered or moment.trigger == "impersonate":
        raise BadCall("Lore cannot be changed in this reply.")
    number = moment.parent.turn_number + 1
    verdict = gate.judged(claim, moment.inputs, lore, number)
    desk.lore_changes.append(replace(verdict, turn_number=number))
    desk.deeds.append(
        partial(gate.commit_change, branch_id=moment.branch.id, claim=claim, inputs=moment.inputs)
    )
    return verdict.status == "landed"


def _keys_in(title: str) -> list[str]:
    """A whole title, such as "Ada's allergy", seldom comes up word for word."""
    parts = (part for word in words(title) for part in word.removesuffix("'s").split("的"))
    return [part for part in parts if len(part) > 1 and stem(part)]
