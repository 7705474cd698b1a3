"""What a cast list says of someone: their gender, their titles and their ties."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations

from engine.canon.bonds import ROLE_OF_WORD, ROLES, converse
from engine.canon.reading.company import Figure
from engine.canon.reading.draft import Entry
from engine.canon.reading.mentions import MARK, Finder, mentions_in
from engine.canon.reading.standing import ROLE_WORDS, standing_of
from engine.canon.reading.words import (
    SOVEREIGNS,
    gender_of_word,
    is_han,
    singular,
    word_set,
    words_of,
)
from engine.canon.work import Gender, Tie

_PARTS = re.compile(r"[,;，；。]| and (?=(?:\w+ ){1,2}(?:to|of) )")
_HEAD = re.compile(r" (?:to|of|in|at|on|with|by|for|from|attending)\b|\Z")
_ROLE_FIRST = re.compile(r"([\w-]+) (?:to|of|on|upon) (.+)")
_OWNER_FIRST = re.compile(
    rf"(?:(?:an?|the) )?({MARK}|his|her|their)(?:'s?)? (?:\w+ )?([\w-]+)(?: by .*)?"
)
_HAN_OWNER_FIRST = re.compile(rf"({MARK}|其|他|她)[的之]?(\w{{1,5}})")
_RULER = re.compile(rf"the (?:present |reigning )?({'|'.join(sorted(SOVEREIGNS))})")
_PAST = word_set("late former dead deceased")
_SYNONYMS = {
    "attending": "servant",
    "gentlewoman": "servant",
    "tenant": "",
    "mistress": "",
    "ancient": "follower",
    "子": "son",
    "女": "daughter",
    "夫": "husband",
    "幼子": "son",
    "长女": "daughter",
    "太太": "wife",
    "夫人": "wife",
}
_MOST_CHILDREN = 8
_CONSORTS = {"king": "queen", "emperor": "empress", "duke": "duchess"}


def gender_of(name: str, description: str = "") -> Gender:
    """By the words that are about the person, and not about their relatives."""
    if is_han(name + description):
        parts = [re.split("[的之其]", part)[-1].strip() for part in _PARTS.split(description)]
        words = [part for part in parts if part]
    else:
        heads = [_head(part) for part in _PARTS.split(description)]
        own = words_of(name)
        words = [*own[:1], *(own[-1:] if standing_of(name) != "named" or "s" in own else ())]
        words += [singular(word) for head in heads for word in head[-1:] + head[:1]]
    for word in words:
        role = _role(word)
        if gender := gender_of_word(word) or (ROLES[role].gender if role else ""):
            return gender
    return ""


def titles_of(entry: Entry) -> list[str]:
    """What they may be called by: "king of France" and "king", but not "son to the king"."""
    titles = []
    name = words_of(entry.name)
    if len(name) > 1 and name[0] in SOVEREIGNS:
        titles.append(name[0])
    for part in _PARTS.split(entry.description):
        part = re.sub(r"(?i)\A(?:and )?(?:an? |the )?", "", part.strip())
        head = _head(part)
        if is_han(part):
            if 1 < len(part) < 6 and not re.search(r"[的之其岁\d]", part) and not _role(part):
                titles.append(part)
        elif not head or len(head) > 3 or {"his", "her", "their", "s", *_PAST} & {*head}:
            continue
        elif head[-1] in SOVEREIGNS or head[0] in ("earl", "count", "thane", "bishop"):
            titles += [part, head[-1]] if "'" not in part else []
        elif len(head) == len(words_of(part)) and not _is_kin(singular(head[-1])):
            last = singular(head[-1])
            if (
                last in ROLE_WORDS
                or head[0] in ROLE_WORDS
                or last.endswith(("er", "or", "ess", "ist"))
            ):
                titles.append(" ".join([*head[:-1], last]))
    return titles


def ties_of(figures: Sequence[Figure], finder: Finder, path: str) -> Iterator[Tie]:
    listed = [(figure, figure.entry) for figure in figures if figure.entry]
    holders: dict[str, list[tuple[Figure, Entry]]] = {}
    for figure, entry in listed:
        for title in dict.fromkeys(title.lower() for title in titles_of(entry)):
            holders.setdefault(title, []).append((figure, entry))
    # "His wife" is the wife of the nearest one above who is not "his" anything, or else is a man.
    above: list[tuple[Figure, Entry]] = []
    for figure, entry in listed:
        said = (
            entry.description
            if standing_of(entry.name) == "named" and "s" not in words_of(entry.name)
            else f"{entry.name}, {entry.description}"
        )
        note = said.strip(", ")
        said = re.sub(r"(?i)\A(?:the )?ghost of ", "", said)
        marked, mentions = finder.marked(said, without=figure.label)
        for part, plain in _clauses(marked, said):
            word, owner = _bond(part, plain)
            role = _role(word)
            if not role:
                continue
            if owner in ("his", "her", "their", "其", "他", "她"):
                others = _antecedent(owner, entry, above)
            elif ruler := _RULER.fullmatch(re.sub(r".* (?:to|of) ", "", plain)):
                others = [f.label for f, _ in holders.get(ruler[1], ())]
                # With a "Player King" in the cast, "the king" could be either.
                is_shared = sum(ruler[1] in words_of(f.label)[1:] for f in figures) > 0
                is_plain = len(ruler[0].split()) == 2
                others = others if len(others) == 1 and not (is_shared and is_plain) else []
            elif re.fullmatch(
                rf"(?:the |old |young |lord |king )?{MARK}(?:(?:,? and |, ){MARK})*(?: (?:in"
                rf"|by) .*)?",
                owner,
            ):
                others = [m.labels[0] for m in mentions_in(owner, mentions) if m.is_name]
            else:
                continue
            for other in others:
                if other != figure.label:
                    yield Tie(figure.label, role, other, path, entry.first, entry.last, note)
        above.append((figure, entry))
    for title, kings in holders.items():
        rank, of, realm = title.partition(" of ")
        queens = holders.get(f"{_CONSORTS.get(rank)} of {realm}", [])
        if of and len(kings) == len(queens) == 1:
            (king, _), (queen, entry) = kings[0], queens[0]
            if not re.search(
                r"(?i)\b(?:mother|daughter|sister|widow|wife) (?:to|of) (?:the )?(?:king|duke"
                r"|emperor|" + re.escape(king.label) + ")",
                entry.description,
            ):
                note = f"{rank} and {_CONSORTS[rank]} of {realm.title()}"
                role = converse("husband", "female")
                yield Tie(
                    queen.label, role, king.label, path, entry.first, entry.last, note, "inferred"
                )


def with_siblings(ties: Sequence[Tie]) -> list[Tie]:
    """Those whom one cast list gives the same parent. The lines run from one entry to the other."""
    children: dict[str, list[Tie]] = {}
    for tie in (tie for tie in ties if ROLES[tie.role].general == "child"):
        children.setdefault(tie.other, []).append(tie)
    found = {
        (one.who, other.who): Tie(
            one.who, "sibling", other.who, one.path, one.first, other.last, "", "inferred"
        )
        for brood in children.values()
        for one, other in combinations(brood[:_MOST_CHILDREN], 2)
        if one.who != other.who
    }
    stated = {frozenset((tie.who, tie.other)) for tie in ties}
    return [*ties, *(tie for pair, tie in found.items() if frozenset(pair) not in stated)]


def _clauses(marked: str, said: str) -> list[tuple[str, str]]:
    """Each with its marks and without. A role word may itself have been taken for a mention."""
    split = re.compile(rf"[,;，；。]| and (?=(?:(?:\w+|{MARK}) ){{1,2}}(?:to|of) )")
    plain = [part.strip() for part in split.split(said.lower().replace("’", "'"))]
    parts = [part.strip() for part in split.split(marked)]
    return list(zip(parts, plain, strict=True)) if len(parts) == len(plain) else []


def _bond(part: str, plain: str) -> tuple[str, str]:
    """The word for a role, and whose it is."""
    if is_han(plain):
        found = _HAN_OWNER_FIRST.fullmatch(part)
        return (found[2], found[1]) if found else ("", "")
    if found := _OWNER_FIRST.fullmatch(part):
        return found[2], found[1]
    if (found := _ROLE_FIRST.search(plain)) and (
        owner := re.search(r" (?:to|of|on|upon) (.+)", part)
    ):
        return ("", "") if _PAST & {*plain.split()[:2]} else (found[1], owner[1])
    if found := re.fullmatch(rf"({MARK}|his|her)(?:'s?)? (?:\w+ )?{MARK}", part):
        return plain.split()[-1], found[1]
    return "", ""


def _antecedent(owner: str, entry: Entry, above: Sequence[tuple[Figure, Entry]]) -> list[str]:
    wrong = {"his": "female", "他": "female", "her": "male", "她": "male"}.get(owner)
    for figure, earlier in reversed(above[-8:]):
        is_dependent = re.match(r"(?i)his |her |their |[其他她]", earlier.description)
        if earlier.first == entry.first or gender_of(earlier.name, earlier.description) == wrong:
            continue
        if not is_dependent or owner in ("her", "她"):
            return [figure.label]
    return []


def _head(part: str) -> tuple[str, ...]:
    end = _HEAD.search(part)
    return words_of(part[: end.start() if end else None])


def _is_kin(word: str) -> bool:
    return bool(_role(word)) and word not in ROLE_WORDS


def _role(word: str) -> str:
    for spelling in (word, singular(word)):
        role = _SYNONYMS.get(spelling, ROLE_OF_WORD.get(spelling))
        if role is not None:
            return role
    return ""
