"""The relations that a card's text and its lorebooks state, in sentences or in lists."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

import regex

from engine.canon.reading.standing import standing_of
from engine.canon.stated.notes import USER, Statement, is_relation, roles_in
from engine.canon.stated.sentences import NAME, Paragraph
from engine.files import one_line
from engine.lore.book import LoreEntry
from engine.lore.mvu import for_the_lead
from engine.lore.rules import rules_of
from engine.prompt.macros import with_char
from engine.prompt.sentences import pieces

# Of a card's text, and of a chat's lore. The rest is not read.
MAX_CHARACTERS = 1_000_000
MAX_SENTENCE_LENGTH = 600

_USER = re.compile(r"\{\{ ?user ?\}\}|<user>", re.IGNORECASE)
_SECRET = re.compile(
    r"\b(?:secret(?:s|ly)?|spoilers?|hidden|unbeknownst|unknown to|no one knows|nobody knows)\b"
    r"|秘密|暗中|偷偷|隐藏|剧透|无人知|没人知",
    re.IGNORECASE,
)
_HEADING = re.compile(
    r"[\[<{(【]?(?:(?:\S+ )?\S+'s )?(?:(?:key |known )?relation(?:ship)?s?|family|connections"
    r"|(?:人物|人际|家庭|角色)?关系|家人)(?: ?[:：=(>】\]]+ ?(?P<items>.*))?",
    re.IGNORECASE,
)
_BULLET = re.compile(r"(?:[-*•+·]|\d{1,2}[.)、]) ?")
_ITEM = re.compile(r"(?P<head>[^:：(（—–=]{1,60}?) ?(?:[:：(（—–=]| - ) ?(?P<rest>.+)")
_ITEMS = re.compile(r"[;；]|(?<=[)）])[,，、]|\" ?[+,] ?\"|[,，](?=[^,，:：]{1,30}[:：])")
_LISTED_NAME = regex.compile(rf"(?:The )?{NAME}|[\p{{Han}}·]{{2,8}}")
_AND = re.compile(r", and |[,，、&]| and ")
_NOT_PEOPLE = re.compile(
    r"(?:name|age|gender|sex|species|race|height|weight|likes|dislikes|personality|appearance"
    r"|background|backstory|history|occupation|job|goals?|skills|abilities|status|notes?|scenario"
    r"|speech|traits|hobbies|fears|setting|description|family|others?|none|unknown|deceased|dead"
    r"|alive|single|married|姓名|年龄|性别|种族|身高|性格|外貌|背景|职业|喜好|爱好|备注|经历|能力|已故|不详"
    r"|未知|去世)",
    re.IGNORECASE,
)


@lru_cache(256)
def stated_in_card(text: str, speaker: str, *, is_person: bool) -> tuple[Statement, ...]:
    """In a storyteller's card, "her" and a list of relations are no one's."""
    text = with_char(text[:MAX_CHARACTERS], speaker)
    return tuple(stated_in(text, speaker if is_person else ""))


def stated_in_lore(entries: Iterable[LoreEntry], speaker: str) -> list[tuple[Statement, str]]:
    """Each with its entry's title. Entries that are kept from anyone are not read.

    Players cannot open a lorebook, so a sentence is cut to the words that state its relation.
    """
    found, room = [], MAX_CHARACTERS
    for entry in entries:
        if not entry.enabled or _SECRET.search(entry.title) or not for_the_lead(entry):
            continue
        if (room := room - len(entry.content)) < 0:
            break
        title = with_char(entry.label, speaker)
        subject = title if _is_name(title) else ""
        stated = list(stated_in(with_char(entry.content, speaker), subject))
        if stated and not rules_of(entry).characters:
            found += [(replace(one, sentence=one.phrase), title) for one in stated]
    return found


def stated_in(text: str, subject: str) -> Iterator[Statement]:
    """`subject` is whom the text is about, if anyone. What it calls a secret is left out."""
    is_listing = is_secret = False
    for written in _USER.sub(USER, text).replace("’", "'").splitlines():
        line = one_line(written.replace("**", "")).lstrip("# ")
        bullet = _BULLET.match(line)
        line = line[bullet.end() :] if bullet else line
        is_heading = len(line) < 40 and (line.endswith((":", "：")) or written.startswith("#"))
        if is_heading:
            is_listing, is_secret = False, bool(_SECRET.search(line))
        if is_secret or not line:
            continue
        items = [line]
        if heading := _HEADING.fullmatch(line[: MAX_SENTENCE_LENGTH * 4]):
            is_listing, items = True, _ITEMS.split(heading["items"] or "")
        listed = [one for item in items for one in _listed(item, subject, is_listing, line)]
        if heading:
            is_listing = not heading["items"]
        elif not (listed or bullet):
            is_listing = False
        yield from listed
        paragraph = Paragraph("" if listed else subject)
        for sentence in map(str.strip, pieces(line)):
            if len(sentence) <= MAX_SENTENCE_LENGTH and not _SECRET.search(sentence):
                yield from dict.fromkeys(paragraph.read(sentence))


def _listed(item: str, subject: str, is_listing: bool, line: str) -> Iterator[Statement]:
    """Anywhere "Brother: Tom", and under a heading "Tom: brother" or "Tom (owes her money)"."""
    item = item.strip(' "[].。')
    found = _ITEM.fullmatch(item[:MAX_SENTENCE_LENGTH])
    if not (subject and found) or _SECRET.search(item):
        return
    head, rest = found["head"].strip(' "'), found["rest"].strip(' ")）')
    sentence = line if len(line) <= MAX_SENTENCE_LENGTH and not _SECRET.search(line) else item
    if roles := roles_in(head):
        names = _AND.split(re.split(r"[(（;；]| - |[—–]", rest)[0])
        for name in filter(_is_name, map(str.strip, names)):
            yield Statement(name, roles[0], subject, sentence, f"{head}: {name}")
    elif is_listing and _is_name(head) and is_relation(rest):
        for role in roles_in(rest.replace(f"{subject}'s", "her").replace(f"{subject}的", "")) or [
            ""
        ]:
            yield Statement(head, role, subject, sentence, item)


def _is_name(text: str) -> bool:
    if not _LISTED_NAME.fullmatch(text) or _NOT_PEOPLE.fullmatch(text) or _HEADING.fullmatch(text):
        return False
    return text == USER or standing_of(text) == "named"
