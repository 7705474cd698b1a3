"""Joins Chinese names where the text says that they are one person's, and gives out titles."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ahocorasick_rs import AhoCorasick, MatchKind

from engine.canon.reading import prose_chinese_words as words
from engine.canon.reading.prose_chinese_words import ADDRESS, OFFICE, SURNAME, surname_of
from engine.canon.reading.prose_layout import HAN, Paragraph
from engine.canon.reading.prose_people import Person, Roster
from engine.canon.work import NameKind

_H = f"[{HAN}]"
_END = f"(?=者也|便是|的便是|也?(?!{_H}))"
_INTRODUCED = re.compile(
    f"[姓]({words.any_of(words.DOUBLE_SURNAMES)}|{_H})[，,]?(?:[单双]名|[单双]?讳|名)(?:唤|叫|一个)?"
    f"({_H}{{1,2}}?)(?:字?{_END}|(?=字))"
)
_STYLED = re.compile(
    f"(?<!{_H})(?:{words.OPENER}|{OFFICE})?({SURNAME}{_H}{{1,2}}?)，?表?字{_H}{{2}}{_END}"
)
_KINDS: dict[NameKind, str] = {
    "name": "字 表字 后改 改字 学名 一名 又名 法名 法号 道号 改名 更名",
    "nickname": "小字 小名 乳名 号 别号 自号 绰号 外号 诨名 人称 人号 号为 自号为 人都叫他 人都唤他 人皆称为",
    "real": "本名 原名 真名",
    "false": "化名 假名",
    "code name": "代号",
}
_KIND_OF = {word: kind for kind, listed in _KINDS.items() for word in listed.split()}
_ALIAS = re.compile(
    f"[，,]?({words.any_of(' '.join(_KIND_OF))})(?:叫做|唤做|唤作|叫|做|作|是|为|曰)?"
    f"(?:[“‘「]({_H}{{2,5}})[”’」]|({_H}{{2,4}}?){_END})"
)
_ORIGIN = re.compile(f"，(?:乃)?{_H}{{2,7}}人(?:也|氏)?(?=，)")
_RANK = f"(?:{OFFICE}|{_H}{{1,2}}?亭?侯)"
_CONFERRED = re.compile(f"(?:自为|官拜|官封|现为|为)(?:{_H}{{1,4}}、)?({_RANK})(?!{_H})")
_CONFERS = re.compile("[封拜加升授除]")
_OFFICE_BEFORE = re.compile(f"({OFFICE}|(?<!{_H})(?!诸){_H}[亭乡]?侯)\\Z")
_HAILED = re.compile(f"称(?:之|他)?为“?({SURNAME})({OFFICE})")
_BY_TITLE = re.compile(f"({SURNAME})(?:{OFFICE}|公(?![子主孙]))")
_ADDRESSED = re.compile(f"{SURNAME}.?(?:{ADDRESS}|{OFFICE})")
_FIEF = re.compile(f"{_H}{{1,3}}侯")


@dataclass(frozen=True, slots=True)
class _Alias:
    owner: str
    text: str
    kind: NameKind
    is_style: bool
    since: tuple[str, int] | None


def introduced(text: str) -> set[str]:
    """The names that the text spells out, as in 姓林名远 and 林远字子高."""
    spelt = {found[1] + found[2] for found in _INTRODUCED.finditer(text)}
    styled = {found[1] for found in _STYLED.finditer(text)}
    unfit = set("甚谁何的不名")
    return {name for name in spelt if unfit.isdisjoint(name[1:])} | {
        name
        for name in styled
        if words.NOT_IN_NAMES.isdisjoint(name[1:]) and name[-1] not in "名表小"
    }


def join_names(paragraphs: Sequence[Paragraph], text: str, roster: Roster) -> None:
    """Apply all that the text says of whose name is whose to a roster of every name found."""
    if not roster.by_label:
        return
    names = AhoCorasick([*roster.by_label], matchkind=MatchKind.LeftmostLongest)
    claims: dict[str, dict[str, _Alias]] = defaultdict(dict)
    for paragraph in paragraphs:
        for alias in _aliases(paragraph, names):
            if alias.owner in roster.by_label:
                claims[alias.text].setdefault(alias.owner, alias)
    owners = {owner for claim in claims.values() for owner in claim}
    for name, claim in claims.items():
        people = {roster.by_label[owner] for owner in claim}
        for alias in claim.values():
            person = roster.by_label[alias.owner]
            is_free = len(people) == 1 and (name not in owners or alias.kind in ("real", "false"))
            _give(
                roster,
                person,
                name,
                alias.kind,
                is_free and name not in words.NOT_NAMES,
                alias.since,
            )
            if alias.is_style and surname_of(alias.owner):
                _give(roster, person, surname_of(alias.owner) + name, "name", True)
        if len(people) > 1:
            roster.by_label.pop(name, None)
            roster.notes.append(
                f"{name} is a name of {' and '.join(claim)}, so it counts for none."
            )
    _join_given_names(roster)
    _give_titles(text, roster)


def _give(
    roster: Roster,
    person: Person,
    name: str,
    kind: NameKind,
    is_label: bool,
    since: tuple[str, int] | None = None,
) -> None:
    holder = roster.by_label.get(name)
    if is_label and holder and holder.name == name:
        roster.join(person, holder)
    if name != person.name:
        roster.call(person, name, kind, is_label=is_label, since=since)


def _aliases(paragraph: Paragraph, names: AhoCorasick) -> Iterator[_Alias]:
    """Those that directly follow a name, or one another."""
    text = paragraph.text
    spans = [(text[start:end], end) for _, start, end in names.find_matches_as_indexes(text)]
    spans += [(found[1] + found[2], found.end()) for found in _INTRODUCED.finditer(text)]
    for owner, at in spans:
        if origin := _ORIGIN.match(text, at):
            at = origin.end()
        while found := _ALIAS.match(text, at):
            word, name, at = found[1], found[2] or found[3], found.end()
            kind, is_style = _KIND_OF[word], word in ("字", "表字", "后改", "改字")
            if is_style and len(name) != 2:
                break
            if not is_style and not found[2] and not words.NOT_IN_NAMES.isdisjoint(name[:1]):
                break
            if word == "号" and name[0] in "令召称码角" or word == "一名" and surname_of(name):
                break
            hidden = kind in ("real", "false")
            since = (paragraph.path, paragraph.line_at(found.start(1))) if hidden else None
            yield _Alias(owner, name, kind, is_style, since)


def _join_given_names(roster: Roster) -> None:
    """A given name of two characters is that of the one person whose full name ends with it."""
    fits: dict[str, set[Person]] = defaultdict(set)
    for label, person in roster.by_label.items():
        given = label[len(surname_of(label)) :]
        if len(given) == 2 < len(label) and not _ADDRESSED.fullmatch(label):
            fits[given].add(person)
    for given, people in fits.items():
        holder = roster.by_label.get(given)
        if holder and holder.name == given and len(people) == 1:
            roster.join(roster.by_label[people.pop().name], holder)


def _give_titles(text: str, roster: Roster) -> None:
    labels = AhoCorasick([*roster.by_label], matchkind=MatchKind.LeftmostLongest)
    holders: dict[str, dict[Person, None]] = defaultdict(dict)
    met: dict[str, dict[Person, int]] = defaultdict(dict)
    """By surname, where each is first named."""
    latest: dict[str, Person] = {}
    hails = list(_HAILED.finditer(text))[::-1]
    for _, start, end in labels.find_matches_as_indexes(text):
        while hails and hails[-1].start() < start:
            hail = hails.pop()
            if hail[1] in latest:
                holders[hail[2]][latest[hail[1]]] = None
        person = roster.by_label[text[start:end]]
        if _ADDRESSED.fullmatch(person.name):
            continue
        surname = surname_of(person.name)
        met[surname].setdefault(person, start)
        latest[surname] = person
        before = _OFFICE_BEFORE.search(text[max(start - 5, 0) : start])
        after = _CONFERRED.match(text, end)
        if after and after[0][0] == "为" and not _CONFERS.search(text, max(start - 3, 0), start):
            after = None
        for title in filter(None, (before, after)):
            holders[title[1]][person] = None
    for title, people in holders.items():
        for person in people:
            # Offices change hands, and anyone may be addressed by one. A fief is one man's.
            is_own = len(people) == 1 and bool(_FIEF.fullmatch(title) or title == "皇叔")
            roster.call(person, title, "title", is_label=is_own)
            surname = surname_of(person.name)
            alike = [other for other in people if surname_of(other.name) == surname]
            if surname and len(alike) == 1 and surname + title in text:
                _give(roster, person, surname + title, "title", title != "将军")
    first_uses = {found[0]: found for found in reversed(list(_BY_TITLE.finditer(text)))}
    for name, use in first_uses.items():
        fits = [person for person, at in met[use[1]].items() if at < use.start()]
        speaks = name + "曰" in text or name + "道：" in text
        if name.endswith("公") and speaks and len(fits) == 1 and name not in roster.by_label:
            roster.call(roster.by_label[fits[0].name], name, "title")
