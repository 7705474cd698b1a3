"""Joins Chinese names where the text says that they are one person's."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ahocorasick_rs import AhoCorasick, MatchKind

from engine.canon.reading import prose_chinese_words as words
from engine.canon.reading.prose_chinese_words import OFFICE, SURNAME, surname_of
from engine.canon.reading.prose_layout import HAN, Paragraph
from engine.canon.reading.prose_people import Person, Roster
from engine.canon.work import NameKind

_H = f"[{HAN}]"
_END = f"(?=者|便是|的便是|也?(?!{_H}))"
_INTRODUCED = re.compile(
    f"[姓]({words.any_of(words.DOUBLE_SURNAMES)}|{_H})[，,]?(?:[单双]名|[单双]?讳|名)(?:唤|叫|一个)?"
    f"({_H}{{1,2}}?)(?:字?{_END}|(?=字))"
)
_STYLE = f"表?字{_H}{{2}}{_END}"
_STYLED = re.compile(
    f"(?:(?<!{_H})|(?<=[子弟侄将守史说]))(?:{words.OPENER}|{OFFICE})?({SURNAME}{_H}{{1,2}}?)，?{_STYLE}"
)
_GIVEN_ONLY = re.compile(f"[名生]({_H})(?=，[小表]?字)")
_TOPIC = re.compile(f"(?:(?<!{_H})|{words.OPENER}|{OFFICE}|[这那是乃叫唤做名子弟侄女人将])\\Z")
_KINDS: dict[NameKind, str] = {
    "name": "字 表字 后改 改字 学名 一名 又名 法名 法号 道号 改名 更名",
    "nickname": """小字 小名 乳名 号 别号 自号 绰号 外号 诨名 人称 人号 号为 自号为
        人都叫他 人都唤他 人皆称为""",
    "real": "本名 原名 真名",
    "false": "化名 假名",
    "code name": "代号",
}
_STYLE_WORDS = ("字", "表字", "后改", "改字", "别号")
"""What follows one has two characters, and is used with the surname too."""
_KIND_OF = {word: kind for kind, listed in _KINDS.items() for word in listed.split()}
_ALIAS = re.compile(
    f"[，,]?({words.any_of(' '.join(_KIND_OF))})(?:叫做|唤做|唤作|叫|做|作|是|为|曰)?"
    f"(?:[“‘「]({_H}{{2,5}})[”’」]|({_H}{{2,4}}?){_END})"
)
_ORIGIN = re.compile(f"，(?:乃)?{_H}{{2,7}}人(?:也|氏)?(?=，)")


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


def join_names(paragraphs: Sequence[Paragraph], roster: Roster) -> None:
    """Apply all that the text says of whose name is whose to a roster of every name found."""
    if not roster.by_label:
        return
    names = AhoCorasick([*roster.by_label], matchkind=MatchKind.LeftmostLongest)
    claims: dict[str, dict[str, _Alias]] = defaultdict(dict)
    for paragraph in paragraphs:
        for alias in _aliases(paragraph, names, roster):
            if alias.owner in roster.by_label:
                claims[alias.text].setdefault(alias.owner, alias)
    owners = {owner for claim in claims.values() for owner in claim}
    for name, claim in claims.items():
        people = {roster.by_label[owner] for owner in claim}
        for alias in claim.values():
            person = roster.by_label[alias.owner]
            is_free = len(people) == 1 and (name not in owners or alias.kind in ("real", "false"))
            # A pet name of two characters may be an everyday word too.
            is_clear = alias.is_style or len(name) > 2 or name[0] == "阿" or name in roster.by_label
            is_label = is_free and is_clear and name not in words.NOT_NAMES
            roster.claim(person, name, alias.kind, is_label=is_label, since=alias.since)
            full = surname_of(alias.owner) + name
            if full != name and (alias.is_style or full in roster.by_label):
                roster.claim(person, full, alias.kind, is_label=full not in owners)
        if len(people) > 1:
            roster.drop(name)
            roster.notes.append(
                f"{name} is a name of {' and '.join(claim)}, so it counts for none."
            )
    _join_given_names(roster)


def _aliases(paragraph: Paragraph, names: AhoCorasick, roster: Roster) -> Iterator[_Alias]:
    """Those that directly follow a name, or one another."""
    text = paragraph.text
    named = [(text[start:end], start, end) for _, start, end in names.find_matches_as_indexes(text)]
    spans = [
        (name, end)
        for name, start, end in named
        if text.startswith(("字", "，字", "，表字"), end)
        or _TOPIC.search(text, max(start - 3, 0), start)
    ]
    # A son is introduced by his given name, after someone of his family.
    surnames = {surname_of(name) for name, _, _ in named}
    for given in _GIVEN_ONLY.finditer(text):
        fits = [each + given[1] for each in surnames if each + given[1] in roster.by_label]
        if len(fits) == 1 and text[max(given.start() - 3, 0)] != "姓":
            spans.append((fits[0], given.end()))
    spans += [(found[1] + found[2], found.end()) for found in _INTRODUCED.finditer(text)]
    for owner, at in spans:
        if origin := _ORIGIN.match(text, at):
            at = origin.end()
        while found := _ALIAS.match(text, at):
            word, name, at = found[1], found[2] or found[3], found.end()
            kind, is_style = _KIND_OF[word], word in _STYLE_WORDS
            if is_style and len(name) != 2 and word != "别号":
                break
            if not is_style and not found[2] and not words.NOT_IN_NAMES.isdisjoint(name[:1]):
                break
            # 号 is also a signal and a wail, and 一名 may begin a list of people.
            if (word == "号" and found[0][0] == word) or (word == "一名" and surname_of(name)):
                break
            hidden = kind in ("real", "false")
            since = (paragraph.path, paragraph.line_at(found.start(1))) if hidden else None
            yield _Alias(owner, name, kind, is_style, since)


def _join_given_names(roster: Roster) -> None:
    """A given name of two characters is that of the one person whose full name ends with it."""
    fits: dict[str, set[Person]] = defaultdict(set)
    for label, person in roster.by_label.items():
        given = label[len(surname_of(label)) :]
        if (
            len(given) == 2 < len(label)
            and not words.is_firm(given)
            and not words.ADDRESSED.fullmatch(label)
        ):
            fits[given].add(person)
    for given, people in fits.items():
        holder = roster.by_label.get(given)
        if holder and holder.name == given and len(people) == 1:
            roster.join(roster.by_label[people.pop().name], holder)
    for label, person in [*roster.by_label.items()]:
        if len(label) > 2 and label[-1] == "儿" and label[:-1] in roster.by_label:
            roster.join(roster.by_label[label[:-1]], person)
