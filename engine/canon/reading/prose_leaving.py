"""Where narration takes someone out of the company: they leave, they sleep, or time moves on."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from engine.canon.reading.prose_people import Mention, Person
from engine.canon.work import Gender

_RECENT = 12
SENTENCE_END = re.compile(r"[。．！？]|(?<!Mr)(?<!Mrs)(?<!Dr)[.!?] |”")

_ELSEWHERE = r"却说|卻說|且说|且說|话说|話說|再说|话分两头|与此同时|另一边|Meanwhile|Elsewhere"
_HOUR = (
    r"(?:midnight|dawn|daybreak|sunrise|first light|noon|dusk|sunset|nightfall|dark|morning"
    r"|evening|night|\w+ o['’]clock|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day)\b"
)
_CHINESE_HOUR = (
    "半夜|午夜|深夜|夜里|夜深|入夜|天黑|天亮|黎明|清晨|傍晚|黄昏|[三四五]更|[当那][晚夜]"
    "|[当那这]天(?:晚上|夜里|下午)"
)
_LATER = (
    r"次日|翌日|明日|一日|是夜|數日|数日|第二天|隔天|有一天|后来|不久|稍后|过了[几一两三半很许]"
    r"|[几一两三半数]个?(?:小时|时辰|天|周|星期|月|年)[以之]?后"
    rf"|(?:[^。！？“”，]{{0,8}}?[等直]到|到了?)?(?:{_CHINESE_HOUR})"
    r"|(?:On the |The )?(?:[Nn]ext|following) (?:day|morning|evening|night|week)"
    r"|(?:One|That|Late that|Early that|In the|During the) (?:day|morning|afternoon|evening|night)"
    r"|(?:\w+ ){1,3}(?:minutes|hours?|days?|weeks?|months?|years?|while) (?:later|after|passed)"
    r"|(?:Much l|L)ater\b|Afterwards?\b|In the (?:small hours|(?:middle|dead) of the night)"
    rf"|(?:(?:\w+ )?(?:[Aa]fter|[Bb]efore|[Pp]ast)|At|By|On|Around|Near|Towards?|Come) {_HOUR}"
    rf"|[^.!?“”]{{0,40}}?\b(?:until|till) (?:after )?{_HOUR}"
)
TURN = re.compile(rf"(?:^|(?<=[。．！？”])|(?<=[.!?”] ))(?:({_ELSEWHERE})|{_LATER})")
"""A sentence that opens in another place, which is its first group, or at another time."""

_LEAVES = re.compile(
    r"\b(?:(?<!the )(?<!his )(?<!her )left(?= the| for| them| us| h(?:im|er)\b| \w+ly\b| without"
    r"| and|[.,;])|departed|withdrew|retired|took (?:his|her|their) leave|excused h(?:im|er)self"
    r"|(?:went|gone|walked|ran|rode|drove|hurried|stormed|slipped|stepped|strode|rushed|headed"
    r"|crept|marched|wandered|climbed) (?:back )?(?:out|outside|off|away|home|upstairs|downstairs"
    r"|the stairs|(?:up )?to (?:his|her|their) (?:own )?(?:bed)?rooms?|to (?:work|town|school))"
    r"|set (?:off|out)|said good-? ?(?:night|bye)|(?:to|into) bed|turned in(?=[.,]| for)|hung up"
    r"|(?:was|were) (?:gone|away|absent|dead|unconscious)|had (?:gone|left)|to sleep|asleep|slept"
    r"|(?:dozed|nodded|drifted) off|dozed|fainted|passed out|lost consciousness|died)\b"
    r"|辞去|辞别|告辞|辞归|自回|而去|[离走]开|离去|出去了|出了?门|[上下]楼|回(?:了?[房屋家]|去了)"
    r"|(?<=[^\W过进])[去走]了(?=[。．，！])|走后|睡[了着下觉熟去]|[入熟沉]睡|就寝|歇息|安歇"
    r"|[昏晕](?:倒|了?过去|迷)"
)
_CLAUSE = re.compile(
    r"(?:\A|[,;，；]|\b(?:and|but|then|when|while|after|once|until|as|before)|趁着?|等到?|待) ?\Z",
    re.IGNORECASE,
)
_BEFORE_VERB = re.compile(
    r"(?: (?:had|was|then|soon|fell|\w+ly))* |(?:[便遂乃就也自已经先都]|引[兵军])*"
)
_UNNAMED = re.compile(
    r"(?:\b(?:and|but|when|while|since|after|until) |, |(?=[A-Z]))\b(?i:the|an?|his|her|their)"
    r" [a-z]+ (?:had )?\Z"
)
_JOINED = re.compile(r",? and |, |[、和与跟同]")
_SUBJECT = re.compile(r"\b(?:([Ss]he)|([Hh]e)|[Tt]hey)\b|[他她][们們]|[两二]人|(她)|(?<!其)(他)")


def departures(
    narration: str, named: Sequence[Mention], company: Sequence[Person]
) -> Iterator[tuple[tuple[Person, ...], int]]:
    """Who leaves or falls asleep, and where those words end. `company` has the latest last."""
    opening = 0
    stops = SENTENCE_END.finditer(narration)
    stop = next(stops, None)
    for verb in _LEAVES.finditer(narration):
        while stop and stop.end() <= verb.start():
            opening, stop = stop.end(), next(stops, None)
        count = bisect_right(named, verb.start(), key=lambda each: each.end)
        before = named[max(count - _RECENT, 0) : count]
        at_hand = list(dict.fromkeys(reversed([*company, *(each.person for each in before)])))
        start = max(opening, verb.start() - 200)
        own = [each for each in before if each.start >= start]
        yield _subject(narration, start, verb.start(), own, at_hand), verb.end()


def _subject(
    narration: str, start: int, verb: int, named: Sequence[Mention], at_hand: Sequence[Person]
) -> tuple[Person, ...]:
    """Whose verb it is. `at_hand` has the latest named first."""
    if _UNNAMED.search(narration, max(start, verb - 40), verb):
        return ()
    subjects = [
        each
        for each in named
        if _CLAUSE.search(narration[max(start, each.start - 12) : each.start])
        or _BEFORE_VERB.fullmatch(narration, each.end, verb)
    ] or named[:1]
    pronouns = list(_SUBJECT.finditer(narration, subjects[-1].end if subjects else start, verb))
    if pronouns:
        return _meant(pronouns[-1], at_hand)
    if not subjects:
        # Chinese leaves out a subject that goes on from the sentence before.
        return tuple(at_hand[:1] if not narration[verb].isascii() else ())
    group = [subjects[-1]]
    for each in reversed(named[: named.index(group[0])]):
        if each in subjects and _JOINED.fullmatch(narration, each.end, group[-1].start):
            group.append(each)
    return tuple(each.person for each in group)


def _meant(pronoun: re.Match[str], at_hand: Sequence[Person]) -> tuple[Person, ...]:
    """Anyone whose gender is unknown may be meant, unless someone named since is known to fit."""
    if not pronoun.lastindex:
        return tuple(at_hand)
    gender: Gender = "female" if pronoun.lastindex % 2 else "male"
    fits = [person for person in at_hand if person.gender in (gender, "")]
    known = next((at for at, person in enumerate(fits) if person.gender), len(fits))
    return tuple(fits[: known + 1])
