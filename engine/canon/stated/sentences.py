"""Relations that a sentence states outright. Whatever is in doubt is passed over."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

import regex

from engine.canon.bonds import ROLE_OF_WORD, ROLES
from engine.canon.stated.notes import (
    CHINESE_QUALIFIERS,
    CHINESE_ROLE,
    ENGLISH_ROLE,
    QUALIFIERS,
    USER,
    Statement,
)
from engine.canon.work import Gender

_NOT_NAMES = (
    "A|An|The|I|He|She|It|They|We|You|His|Her|Its|Their|My|Our|Your|This|That|These|Those|There"
    "|And|But|Or|So|Yet|If|When|While|After|Before|Since|Although|Though|Because|As|At|In|On|Of|To"
    "|For|From|With|Without|By|Like|Unlike|Now|Then|Today|Once|Only|Even|Also|Both|Each|Every"
    "|Everyone|Nobody|Someone|No|Not|Who|What|Which|Always|Never|Often|Sometimes|Despite|However"
)
_WORD = rf"(?!(?:{_NOT_NAMES})\b)\p{{Lu}}[\p{{L}}\p{{M}}]*+(?:(?:-|'(?=\p{{Lu}}))\p{{L}}++)?+"
NAME = rf"(?:{re.escape(USER)}|\b(?:(?:Mrs?|Ms|Dr|St)\. )?{_WORD}(?: {_WORD}){{0,3}}+)"
_OWNER = rf"(?:\b(?P<pronoun>(?i:her|his|their|my))|(?<!\b[Tt]he )(?P<owner>{NAME})'s?)"
_ROLE = rf"{QUALIFIERS}(?P<role>{ENGLISH_ROLE})"
_THEN = r"(?=\s*(?:[,.;:!)—–]|\Z)| (?:and|who|since|from|but)\b)"
_MORE = rf"(?:(?:,| and|, and) (?P<who>{NAME})){{0,5}}"
_ENGLISH = (
    rf"{_OWNER} {_ROLE}(?: is| named| called| is named| is called)? (?P<who>{NAME})",
    rf"{_OWNER} {_ROLE}(?:,|:) (?P<who>{NAME}){_THEN}",
    rf"{_OWNER} {_ROLE} \((?P<who>{NAME})\)",
    rf"{_OWNER} {_ROLE}s(?: are|,|:)? (?P<who>{NAME}){_MORE}",
    rf"(?P<who>{NAME})(?: is |, | \(){_OWNER} {_ROLE}{_THEN}",
    rf"(?:(?P<who>{NAME})(?: is|,)|\b(?P<subject>She|He) is) (?:(?:the|an?) )?{_ROLE}"
    rf" (?:of|to) (?P<owner>{NAME})(?!')",
    rf"\b(?P<subject>She|He) is (?P<owner>{NAME})'s? {_ROLE}{_THEN}",
    rf"(?:(?P<owner>{NAME})|\b(?P<pronoun>She|He|I)) ha(?:s|ve) (?:an?|one) {_ROLE},?"
    rf" (?:named|called) (?P<who>{NAME})",
)
# A capital shows no person after these words, nor at the start of a sentence without a verb.
_ACTOR = regex.compile(
    rf"\b(?i:the|an?|in|at|from|near|across) {NAME}|^(?P<name>{NAME})(?='s| \w+(?:s|ed)\b)"
    rf"|(?<!^)(?P<name>{NAME})"
)
_OPENS_WITH_PRONOUN = re.compile(r"(?:He|She|They|His|Her|Their|My|I)\b|[他她我]")
_PRONOUNS: dict[Gender, tuple[str, ...]] = {
    "female": ("her", "she", "她"),
    "male": ("his", "he", "他"),
}
_UNLIKE: dict[Gender, Gender] = {"female": "male", "male": "female"}
_DOUBTFUL = re.compile(
    r"\b(?:not|never|if|pretends?|pretending|poses|posing|claims?|wish(?:es)?|thinks?|believes?"
    r"|rumou?r(?:s|ed)?|as though)\b|n't\b|假装|冒充|如果|并非|不是|以为|传闻|好像|像是",
    re.IGNORECASE,
)

_HAN = r"\p{Han}·"
_NOT_IN_NAMES = "他她我你的是和与也就都这那有在了"
_HAN_NAME = rf"(?:{re.escape(USER)}|(?:(?![{_NOT_IN_NAMES}])[{_HAN}]){{2,8}}|{NAME})"
_HAN_ROLE = rf"{CHINESE_QUALIFIERS}(?P<role>{CHINESE_ROLE})"
_HAN_OWNER = rf"(?:(?P<pronoun>[他她我])的?|(?P<owner>{_HAN_NAME})的)"
_START, _END = rf"(?<![{_HAN}])", rf"(?![{_HAN}])"
_CHINESE = (
    rf"{_START}(?:(?P<who>{_HAN_NAME})|(?P<subject>[他她]))是{_HAN_OWNER}{_HAN_ROLE}{_END}",
    rf"{_START}{_HAN_OWNER}{_HAN_ROLE}(?:名叫|叫做|叫)(?P<who>{_HAN_NAME}){_END}",
    rf"{_START}(?:(?P<pronoun>[他她我])|(?P<owner>{_HAN_NAME}))有一?[个位]{_HAN_ROLE}[,，]?"
    rf"(?:名叫|叫做|叫)(?P<who>{_HAN_NAME}){_END}",
    rf"(?:(?P<pronoun>[他她我])的?|{_START}(?P<owner>{_HAN_NAME})的){_HAN_ROLE}是?"
    rf"(?P<tail>[{_HAN}]{{2,8}})",
)
_ANY_ROLE = re.compile(rf"\b(?:{ENGLISH_ROLE})s?\b|{CHINESE_ROLE}")


@dataclass(slots=True)
class Paragraph:
    """Follows whom "her" means: the subject, until someone else whom it could mean is named."""

    subject: str
    """Whom the text is about, or "" if no one."""
    others: dict[str, Gender] = field(default_factory=dict)

    def read(self, sentence: str) -> Iterator[Statement]:
        if _DOUBTFUL.search(sentence) or not _ANY_ROLE.search(sentence):
            patterns: tuple[str, ...] = ()
        else:
            patterns = _ENGLISH if sentence.isascii() else _ENGLISH + _CHINESE
        compiled = (*map(_compiled, patterns), _ACTOR)
        matches = [match for one in compiled for match in one.finditer(sentence)]
        matches.sort(key=lambda match: match.start())
        related = {name for match in matches for name in match.capturesdict().get("who", ())}
        actors = [
            m["name"] for m in matches if m.re is _ACTOR and m["name"] not in related | {None}
        ]
        # "After losing his friend, Tom left" names its subject late.
        if not _OPENS_WITH_PRONOUN.match(sentence):
            for name in actors[:1]:
                self._note(name, "")
        for match in matches:
            if match.re is not _ACTOR:
                yield from self._stated(match, sentence)
            elif match["name"]:
                self._note(match["name"], "")

    def _stated(self, match: regex.Match[str], sentence: str) -> Iterator[Statement]:
        found, role = match.groupdict(), ROLE_OF_WORD[match["role"]]
        other = found.get("owner") or self._meant(found.get("pronoun") or "")
        if found.get("subject"):
            people = [self._meant(found["subject"])]
        else:
            people = [found["tail"]] if "tail" in found else match.captures("who")
        # A pronoun that has just told the subject from someone goes on doing so.
        unlike = _UNLIKE.get(_gender_of(found.get("pronoun") or ""), "") if other else ""
        for who in filter(None, people):
            if other and who != other:
                yield Statement(who, role, other, sentence, match[0], open_ended="tail" in found)
            if "tail" not in found:
                self._note(who, ROLES[role].gender or unlike)

    def _meant(self, pronoun: str) -> str:
        gender = _gender_of(pronoun)
        is_clear = all(gender and other and other != gender for other in self.others.values())
        return self.subject if is_clear or pronoun.lower() in ("my", "i", "我") else ""

    def _note(self, name: str, gender: Gender) -> None:
        if name in (self.subject, *self.subject.split()):
            self.others.clear()
        else:
            self.others[name] = gender or self.others.get(name, "")


@cache
def _compiled(pattern: str) -> regex.Pattern[str]:
    """At first use, since a pattern that holds every word for a role is slow to compile."""
    return regex.compile(pattern)


def _gender_of(pronoun: str) -> Gender:
    return next((gender for gender, some in _PRONOUNS.items() if pronoun.lower() in some), "")
