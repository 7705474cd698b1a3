"""Tells which webhook post is a proxy's copy of which message, by their words and times alone."""

import asyncio
import re
from dataclasses import dataclass, field
from typing import Literal

import discord

from engine.files import one_line
from engine.play.table.proxying import Known
from engine.story.ids import PlayerId

WAIT_SECONDS = 2.0
"""How long the message of one who is known to proxy waits for its copy."""
WINDOW_SECONDS = 20.0
"""The furthest apart that a message and its copy may have been posted."""

_LOOK_EVERY_SECONDS = 0.05
_PROMPT_SECONDS = 2.0
_POSTS_KEPT = 40
_TAG_LENGTH, _TAG_WORDS = 32, 2
# Tupperbox has no replies, and quotes what was replied to under a link to it.
_REPLY_QUOTE = re.compile(r"\A> [^\n]*discord(?:app)?\.com/channels/[^\n]*\n(?:> [^\n]*\n)*")
# PluralKit looks for the tags after this, and keeps it.
_LEADING_MENTION = re.compile(r"\A<@[!&]?\d+>")
_WITHIN_A_WORD = re.compile(r"[0-9A-Za-z]{2}")
# As in "k: /roll d20" or "[((brb))]", which would be answered as speech before its copy came.
_TAGGED_COMMAND = re.compile(
    r"(?!https?:)\w{0,12}[^\w\s/／(（]{1,3}\s*(?:[/／][\w/／]|[(（]{2}|[帮幫]回)"
)


@dataclass(slots=True, eq=False, kw_only=True)
class Post:
    id: int
    text: str
    came_at: float = field(default_factory=lambda: asyncio.get_running_loop().time())
    done: bool = False
    """It has had its turn among the place's events."""
    deleted: bool = False


@dataclass(slots=True, eq=False, kw_only=True)
class Original(Post):
    player_id: PlayerId
    message: discord.Message | None
    """None for one that was heard before a restart."""
    copies: list["Copy"] = field(default_factory=list)
    """Tupperbox makes several of a message whose lines have different tags."""
    fate: Literal["unsaid", "said", "refused"] = "unsaid"


@dataclass(slots=True, eq=False, kw_only=True)
class Copy(Post):
    """Any post of another's webhook, until it proves to be a copy."""

    message: discord.Message
    original: Original | None = None
    said: bool = False

    @property
    def name(self) -> str:
        return name_on(self.message)

    @property
    def service(self) -> str:
        return service_of(self.message)

    @property
    def is_proven(self) -> bool:
        """Whether its player was seen to write its words. Anyone can give a proxy any name."""
        return self.original is not None and _holds(self.original, self)


def name_on(message: discord.Message) -> str:
    return one_line(message.author.name)


def service_of(message: discord.Message) -> str:
    return str(message.application_id or message.webhook_id)


def own_text(message: discord.Message) -> str:
    return _REPLY_QUOTE.sub("", message.content) if message.webhook_id else message.content


def _bare(text: str) -> str:
    return _LEADING_MENTION.sub("", text).strip()


def _holds(original: Original, copy: Copy) -> bool:
    return bool(words := _bare(copy.text)) and words in original.text


def tags_around(original: str, copy: str) -> str | None:
    """What a proxy left out of the lines that it copied. None unless that could be its tags."""
    original, copy = _bare(original), _bare(copy)
    if not copy or copy not in original:
        return None
    before, _, after = original.partition(copy)
    start, end = before.rpartition("\n")[2], after.partition("\n")[0]
    if not (tags := f"{start} {end}".strip()):
        # Tags may have lines of their own.
        tags = f"{before} {after}".strip()
        if any(map(str.isalnum, tags)) and "\n" in tags:
            return None
    words = sum(any(map(str.isalnum, word)) for word in tags.split())
    cut = (before[-1:] + copy[0], copy[-1] + after[:1])
    if len(tags) > _TAG_LENGTH or words > _TAG_WORDS or any(map(_WITHIN_A_WORD.match, cut)):
        return None
    return tags


class Recent:
    """The last posts of one place. Each is added as it comes, before it waits for its turn."""

    def __init__(self) -> None:
        self._posts: dict[int, Post] = {}

    def add(self, message: discord.Message) -> Post:
        if message.id not in self._posts:
            text, player_id = own_text(message), PlayerId(str(message.author.id))
            self._posts[message.id] = (
                Copy(id=message.id, text=text, message=message)
                if message.webhook_id
                else Original(id=message.id, text=text, message=message, player_id=player_id)
            )
        return self._posts[message.id]

    def recall(self, message_id: int, player_id: PlayerId, text: str) -> None:
        """Add a message that is already an input."""
        said = Original(
            id=message_id, text=text, player_id=player_id, message=None, done=True, fate="said"
        )
        self._posts.setdefault(message_id, said)

    def note_deletion(self, message_id: int) -> None:
        if post := self._posts.get(message_id):
            post.deleted = True

    def finish(self, post: Post) -> None:
        post.done = True
        for old in [one for one in self._posts.values() if one.done][:-_POSTS_KEPT]:
            del self._posts[old.id]

    async def settle(self, post: Post, known: Known, *, live: bool) -> None:
        """Pair what can be paired. If this post is expected to have a twin, wait for that."""
        self._pair(known, live=live)
        while live and _expects_twin(post, known):
            if (seconds := post.came_at + WAIT_SECONDS - asyncio.get_running_loop().time()) <= 0:
                return
            await asyncio.sleep(min(seconds, _LOOK_EVERY_SECONDS))
            self._pair(known, live=live)

    def _pair(self, known: Known, *, live: bool) -> None:
        posts = self._posts.values()
        lone = [one for one in posts if isinstance(one, Copy) and not one.original]
        originals = [one for one in posts if isinstance(one, Original)] if lone else []
        for copy in lone:
            owners = known.owners(copy.name, copy.service)
            # Of those that have both had their turns, it is known that they do not match.
            open_ = [one for one in originals if not (one.done and copy.done)]
            # Only words that no one else has just written may go by the name alone.
            by_name = live and not any(
                one.player_id not in owners and _is_near(one, copy) and _holds(one, copy)
                for one in originals
            )
            ranks = {one: rank for one in open_ if (rank := _rank(one, copy, owners, by_name))}
            if ranks:
                copy.original = max(ranks, key=ranks.__getitem__)
                copy.original.copies.append(copy)


def _expects_twin(post: Post, known: Known) -> bool:
    if isinstance(post, Original):
        likely = known.names_of(post.player_id) or _TAGGED_COMMAND.match(post.text)
        return not post.copies and bool(likely and post.message and post.message.guild)
    assert isinstance(post, Copy)
    return not post.original and bool(known.owners(post.name, post.service))


def _seconds_between(original: Original, copy: Copy) -> float:
    later = discord.utils.snowflake_time(copy.id) - discord.utils.snowflake_time(original.id)
    return later.total_seconds()


def _is_near(original: Original, copy: Copy) -> bool:
    return -_PROMPT_SECONDS <= _seconds_between(original, copy) <= WINDOW_SECONDS


def _rank(
    original: Original, copy: Copy, owners: set[PlayerId], by_name: bool
) -> tuple[float, ...] | None:
    """None unless it could be the copy's original. Of several, the highest is."""
    if not _is_near(original, copy):
        return None
    rest, owned = original.text, original.player_id in owners
    for earlier in original.copies:
        rest = rest.replace(earlier.text.strip(), "", 1)
    tags = tags_around(rest, copy.text)
    marked = bool(tags and re.search(r"[^\w\s]", tags))
    held = _holds(original, copy)
    if tags is None:
        awaited = not original.copies and (original.deleted or not original.done)
        # A service may change the words, but a name that is known still says whose they are.
        named = (by_name or held) and owned and original.id < copy.id
        # Tags may be of any length, and a deletion shows that they were tags.
        if not (awaited and (named or (held and original.deleted))):
            return None
    elif owners and not (owned or marked or original.deleted):
        return None
    signs = (tags is not None, held, owned, not original.copies, original.deleted, marked)
    # A service keeps the order of what it copies, so of two alike the earlier comes first.
    return (*signs, _seconds_between(original, copy) <= _PROMPT_SECONDS, -original.id)
