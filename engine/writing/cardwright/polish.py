"""Making a model's text fit for a card: its macros, its greetings and its lore keys."""

import re
from collections.abc import Iterable

from engine.adventure.lengths import characters_and_words
from engine.days.evidence import terms
from engine.files import one_line, storable_text
from engine.lore.book import split_keys
from engine.lore.words import Word, WordFinder, is_edge
from engine.names import name_key
from engine.prompt.agency import Guard
from engine.prompt.clean import clean
from engine.prompt.sentences import pieces, strike

USER, CHAR = "{{user}}", "{{char}}"

_MACRO = re.compile(r"(?:\{{1,3}|[<\[]) ?(user|player|char|character) ?(?:\}{1,3}|[>\]])", re.I)
_ENDED = re.compile(r"""[.!?…。！？—~"”’'*)」）]\s{0,9}\Z""")
# The filter that keeps replies from acting for a player knows people by names.
_STAND_IN = "Quillon"
_SPEECH = re.compile(r'"[^"]{0,2000}+"|“[^“”]{0,2000}+”|「[^「」]{0,2000}+」')
_FIRST_PERSON = re.compile(r"\b(?:I|me|[Mm]y)\b|(?<!自)我")
_OWN_NAME = re.compile(r"(?:I am|I['’]m|name is|call me|我是|我叫) ?\{\{char\}\}")
_ARTICLE = re.compile(r"\A(?:the|an?|his|her|their|\{\{char\}\}'s) ", re.IGNORECASE)
_CAPITALISED = re.compile(r"\b[A-Z][a-z]{2,30}(?: [A-Z][a-z]{2,30}){0,2}")
_KEY_WORDS, _KEY_CHARACTERS, _MOST_KEYS = 3, 8, 8


def with_macros(text: str) -> str:
    """Macros spelled rightly. The character's name is left, since it may be a word as well."""
    return storable_text(
        _MACRO.sub(lambda m: CHAR if m[1].lower().startswith("char") else USER, text)
    )


def _name_as_macro(text: str, name: str) -> str:
    def macro(found: re.Match[str]) -> str:
        is_whole = is_edge(text, found.start()) and is_edge(text, found.end())
        return CHAR if is_whole and found[0] == name else found[0]

    return re.sub(f"{re.escape(USER)}|{re.escape(name)}", macro, text) if name else text


def prose(text: str, limit: int) -> str:
    """Without the loops of a small model, or a last sentence that the limit cut short."""
    seen: set[str] = set()

    def repeats(sentence: str) -> bool:
        known = (key := name_key(sentence)) in seen
        seen.add(key)
        return known and len(key) > 12

    sentences = pieces(text)
    if len(sentences) > 1 and len(text) >= limit * 0.95 and not _ENDED.search(sentences[-1]):
        text = "".join(sentences[:-1])
    text = strike(text, repeats).strip()
    return text if any(map(str.isalnum, text)) else ""


def greeting(text: str, name: str) -> tuple[str, bool]:
    """Up to where it speaks or acts for the player, and whether it did."""
    text = with_macros(text)
    named = text.replace(USER, _STAND_IN).replace(CHAR, name)
    cleaned = clean(named, speaker=name, guard=Guard([_STAND_IN]))
    kept = cleaned.text.replace(_STAND_IN, USER)
    if _told_by_the_player(marked := _name_as_macro(kept, name)):
        return "", True
    # Where the model never spelled the name, each one stands for a macro that it wrote.
    return kept if name in text else marked, cleaned.cut


def _told_by_the_player(text: str) -> bool:
    """Narration that has both an "I" and the character by name has the player for its "I"."""
    narration = _SPEECH.sub(" ", text)
    if narration == text and "*" in text:
        narration = " ".join(text.split("*")[1::2])
    narration = _OWN_NAME.sub("", narration)
    return CHAR in narration and bool(_FIRST_PERSON.search(narration))


def firing_keys(offered: Iterable[str], title: str, content: str, name: str) -> tuple[str, ...]:
    """Keys that a player might type: short and plain, and not what comes up in every message."""
    found: list[str] = []
    for key in split_keys("\n".join((*offered, title))):
        key = _ARTICLE.sub("", one_line(key.replace("_", " ")).strip("\"'“”「」《》*/.。!?#: "))
        characters, words = characters_and_words(key)
        if words <= _KEY_WORDS and characters <= _KEY_CHARACTERS:
            found.append(key)
        else:
            found += _CAPITALISED.findall(key)
    everywhere = {"user", "char", "player", "玩家", name_key(name), *name_key(name).split()}
    keys = [
        key
        for key in found
        if len(key) > 1 and "{" not in key and name_key(key) not in everywhere and terms(key)
    ]
    # Keys match whole words, so "eel" misses "eels".
    numbers = [key.removesuffix("s") if key.endswith("s") else f"{key}s" for key in keys]
    keys += [key for key in numbers if occurs(key, content)]
    once: dict[str, str] = {}
    for key in keys:
        once.setdefault(name_key(key), key)
    return tuple(once.values())[:_MOST_KEYS]


def occurs(key: str, text: str) -> bool:
    """As the lore scan would find it."""
    return bool(WordFinder([Word(key, case_sensitive=False, whole=True)]).find(text))
