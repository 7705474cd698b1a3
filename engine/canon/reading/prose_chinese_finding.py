"""Which strings of a Chinese text are names, by the company that they keep.

Every place where a string stands as only a person could is a vote for it. It is a name if it has
enough votes, and they are a fair share of all its uses. A surname lowers both bars.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from ahocorasick_rs import AhoCorasick

from engine.canon.bonds import ROLE_OF_WORD
from engine.canon.reading import prose_chinese_words as words
from engine.canon.reading.prose_chinese_words import is_firm, surname_of
from engine.canon.reading.prose_layout import HAN
from engine.canon.reading.standing import standing_of

_LETTER = f"[{HAN}A-ZＡ-Ｚ]"
_CLAUSE = re.compile(f"(?<!{_LETTER}){words.OPENER}?(?=[{HAN}])")
_TITLED = re.compile(
    f"(?:{words.OFFICE}|{words.any_of(words.HELPERS)}|[之其][子兄女妻]|[父弟侄]|名叫|名唤|叫做|唤做|一名)"
    f"(?={words.SURNAME}|阿)"
)
_OBJECT = re.compile(f"[{words.TAKES_A_PERSON}乃是]")
_SPEAKS = re.compile(f"{words.MANNER}{{0,3}}{words.SAYS}")
_ACTS = re.compile(words.ACTS)
_WORD = re.compile(f"[{HAN}]{_LETTER}+")
_BARE_TITLE = re.compile(f"{words.ADDRESS}|{words.OFFICE}|{words.any_of(words.HELPERS)}")
_LIST = re.compile(f"[{HAN}]{{2,4}}(?:、[{HAN}]{{2,4}})+")
_EMPEROR = re.compile("[文武景昭宣元成哀平明章和安顺桓灵献少惠怀炀]帝")
ONE_SPEAKS = re.compile(f"(?<![{HAN}])([{HAN}])曰")
_GENERIC_START = frozenset("众眾诸諸一二三四五六七八九十某该本另群数")
_PLACE_END = frozenset("山河江湖关國国郡泊岭宫殿阁楼园桥县阳陵")


@dataclass(slots=True)
class _Votes:
    speaks: int = 0
    titled: int = 0
    acts: int = 0
    objects: int = 0
    listed: int = 0
    uses: int = 0

    @property
    def score(self) -> int:
        return 2 * (self.speaks + self.titled) + self.acts + self.objects + self.listed


def names_in(text: str, sure: Collection[str]) -> list[str]:
    """The most used first. `sure` are names whatever their votes."""
    votes: dict[str, _Votes] = defaultdict(_Votes)
    for clause in _CLAUSE.finditer(text):
        for name, end in _candidates(text, clause.end()):
            if _SPEAKS.match(text, end):
                votes[name].speaks += 1
            elif _ACTS.match(text, end):
                votes[name].acts += 1
            elif text.startswith("、", end) or text.startswith("、", clause.start() - 1):
                votes[name].listed += _ends(text, end)
    for title in _TITLED.finditer(text):
        for name, end in _candidates(text, title.end()):
            # A title is also a way to address someone, and then anything may follow it.
            is_addressed = text[max(title.start() - 1, 0)] in "“「"
            if not is_addressed and (_ends(text, end) or text[end] in words.NOT_IN_NAMES):
                votes[name].titled += 1
    for verb in _OBJECT.finditer(text):
        for name, end in _candidates(text, verb.end()):
            if _ends(text, end) or text[end] in words.NOT_IN_NAMES:
                votes[name].objects += 1
    votes = {name: each for name, each in votes.items() if each.score and _may_be_name(name)}
    strings = [*votes.keys() | set(sure)]
    if not strings:
        return []
    uses = Counter(AhoCorasick(strings).find_matches_as_strings(text, overlapping=True))
    for name, each in votes.items():
        each.uses = uses[name]
    found = {name for name, each in votes.items() if _is_elected(name, each)}.union(sure)
    found.update(name for name, count in Counter(_EMPEROR.findall(text)).items() if count > 2)
    for run in _LIST.finditer(text):
        items = run[0].split("、")
        if not found.isdisjoint(items):
            found.update(
                item for item in items[1:] if item in votes and len(item) == 2 and is_firm(item)
            )
    speakers = Counter(ONE_SPEAKS.findall(text))
    short = {name[-1] for name in found if speakers[name[-1]] > 2}
    kept = {name for name in found & votes.keys() if not _is_misread(name, found, votes, sure)}
    # The short form of a name may be a surname too, and then its verb looks like a given name.
    kept = {
        name for name in kept if name[0] not in short or votes[name].titled + votes[name].objects
    }
    return sorted(kept.union(sure, found - votes.keys()), key=lambda name: (-uses[name], name))


def _candidates(text: str, start: int) -> Iterator[tuple[str, int]]:
    word = _WORD.match(text, start, start + 4)
    for end in range(start + 2, word.end() + 1 if word else 0):
        yield text[start:end], end


def _ends(text: str, at: int) -> bool:
    return not text[at : at + 1].isalpha()


def _may_be_name(name: str) -> bool:
    if name in words.NOT_NAMES or name in ROLE_OF_WORD or _BARE_TITLE.fullmatch(name):
        return False
    if words.ADDRESSED.fullmatch(name):
        return True
    surname = surname_of(name)
    given = name[len(surname) :]
    if not given or not words.NOT_IN_NAMES.isdisjoint(given) or name[0] in _GENERIC_START:
        return False
    if name[:2] in words.NOT_NAMES and name[:2] != "王子":
        return False
    if name[-1] in "侯主地" or given in words.NOT_NAMES:
        return False
    if surname:
        return len(given) <= 2 and given not in ("公", "某", "姓", "人", "大", "老", "小")
    return name[-1] != "然" and standing_of(name) == "named"


def _is_elected(name: str, votes: _Votes) -> bool:
    share = votes.score / votes.uses
    if words.ADDRESSED.fullmatch(name):
        return votes.score >= 2 and (is_firm(name) or votes.speaks > 0)
    if name[-1] in _PLACE_END and not votes.speaks and not (votes.titled and votes.acts):
        return False
    personal = votes.speaks + votes.titled
    if len(name) - len(surname_of(name)) > 1 and votes.uses == 1:
        return False
    if is_firm(name):
        return votes.score >= 2 and share >= 0.2 and (personal > 0 or votes.score >= 3)
    if surname_of(name):
        kinds = sum(
            map(bool, (votes.speaks, votes.titled, votes.acts, votes.objects, votes.listed))
        )
        is_varied = (personal > 0 and kinds > 1) or (
            kinds > 1 and votes.acts > 2 and votes.score > 4
        )
        return is_varied and share >= 0.25
    # An adverb also comes before "said", but nothing is done to one.
    is_noun = votes.objects + votes.listed > 0 and votes.acts > 0
    return votes.speaks >= 2 and is_noun and share >= 0.3 and votes.speaks >= 0.04 * votes.uses


def _is_misread(
    name: str, found: set[str], votes: dict[str, _Votes], sure: Collection[str]
) -> bool:
    """Whether it is another name and the next word's start, or only the start of a longer one."""
    own = votes[name]
    if words.ADDRESSED.fullmatch(name):
        return False
    for stem in (name[:-1], name[:-2]):
        shorter = votes.get(stem, _Votes())
        if len(stem) > 1 and (stem in found or shorter.score):
            stands_alone = own.speaks >= 3 and own.objects >= 2 and name[-1] not in words.NOT_LAST
            if not stands_alone and (stem in sure or shorter.score >= own.score):
                return True
    # A verb or a preposition may have been taken for a surname.
    if len(name) < 3 or name[1:] not in found:
        return False
    is_rare = own.uses < 0.2 * votes.get(name[1:], own).uses
    return not surname_of(name) or (is_rare and (is_firm(name[1:]) or not is_firm(name)))
