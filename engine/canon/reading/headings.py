"""The lines that begin an act or a scene, or that belong to no scene."""

import re
from dataclasses import dataclass
from typing import Literal

from engine.canon.reading.words import ORDINALS, ordinary_case
from engine.files import one_line

_MAX_LENGTH = 200
_ORDINAL = "|".join(sorted(ORDINALS))
_NUMBER = rf"(?:[ivxl]+|\d+(?:[-.]\d+)?|one|two|three|four|five|six|seven|eight|nine|{_ORDINAL})\b"
_COUNT = "[一二三四五六七八九十百零〇0-9０-９]+"
_REST = r"(?:\s*[.:：,—–-]+\s*|\s+(?=(?-i:[^a-z]))|\Z)(?P<rest>.*)"

_ACT = re.compile(
    rf"(?P<name>act (?:the )?{_NUMBER}|(?:{_ORDINAL}) act|(?:the )?(?:induction|prologue|epilogue)"
    rf"(?=\.?\Z)|第{_COUNT}[幕折出]|序幕|尾声|楔子)(?:(?=第)|(?=\W))?(?:{_REST}|(?P<scene>第.*))",
    re.I,
)
_SCENE = re.compile(
    rf"(?P<name>(?:scene|chapter|episode) {_NUMBER}|第{_COUNT}[场景章节话集]|场景 ?{_COUNT}"
    rf"|(?:scene|场景)(?=\s*[:：])){_REST}",
    re.I,
)
_SLUG = re.compile(
    r"(?:\d+[A-Z]?\.?\s+)?(?:(?i:int\./ext|int/ext|int|ext|i/e|est)\.|(?:INT|EXT|I/E)[ :/]).+"
    r"|\.[A-Z].*"
)
_PLACE = re.compile(
    r"(?:^|[\s/，,、.·-])(?:[内外]景?|室[内外]|[日夜][内外]|[内外][日夜])(?:$|[\s/，,、.·：:-])"
)
_HOUR = re.compile(r"[日夜晨]|白天|黄昏|傍晚|[内外]景")
_RULE = re.compile(r"(?:[-=*_~+#—─━＊◇◆☆★] ?){3,}")
_FRAMED = re.compile(r"#{1,6} ?(?=[^#])|(?:[=─]{2,} ?|[-—]{2,} |-{3,})(?=[^-=—─].*[-=—─]{2}\Z)")
_BRACKETED = re.compile(r"[\[【(（]((?:scene|location|场景|地点)\s*[:：\d].*)[\]】)）]", re.I)
_TRANSITION = re.compile(
    r"[A-Z ]{2,20} TO(?: BLACK)?[:.]|FADE (?:IN|OUT)[:.]?|\(?(?:CONTINUED|MORE)\)?:?|\d{1,3}\.?"
    r"|THE END\.?|CURTAIN\.?|FINIS\.?|[—-]*(?:幕落?|剧终|完)[—。-]*"
)


@dataclass(frozen=True, slots=True)
class Heading:
    level: Literal["act", "scene", "slug", "rule"]
    """A slug is a screenplay's, and a rule is a bare line across the page."""
    title: str = ""
    act: str = ""
    """For a line that begins an act and its first scene at once."""


def heading_of(line: str) -> Heading | None:
    """Of a line with no blanks at its ends."""
    if len(line) > _MAX_LENGTH:
        return None
    if _RULE.fullmatch(line):
        return Heading("rule")
    if framed := _FRAMED.match(line):
        title = line[framed.end() :].strip("#=-—─ ")
        return _named(title) or Heading("scene", title)
    if bracketed := _BRACKETED.fullmatch(line):
        return _named(bracketed[1]) or Heading("scene", bracketed[1])
    return _named(line)


def is_furniture(line: str) -> bool:
    """A transition, a page number or a closing word."""
    return _TRANSITION.fullmatch(line) is not None


def _named(line: str) -> Heading | None:
    if act := _ACT.fullmatch(line):
        rest = act["rest"] or act["scene"] or ""
        if scene := _SCENE.fullmatch(rest):
            return Heading("scene", _title(scene), act=_cased(act["name"]))
        return Heading("act", _title(act))
    if _SLUG.fullmatch(line) or _is_chinese_slug(line):
        return Heading("slug", one_line(re.sub(r"#[\w.-]+#\Z", "", line.lstrip("."))))
    if scene := _SCENE.fullmatch(line):
        return Heading("scene", _title(scene))
    return None


def _is_chinese_slug(line: str) -> bool:
    if line.isascii() or len(line) > 40 or line[-1] in "。！？…」”":
        return False
    return bool(_PLACE.search(line) and _HOUR.search(line))


def _title(found: re.Match[str]) -> str:
    name, rest = _cased(found["name"]), one_line(found["rest"] or "").rstrip(".")
    if name in ("Scene", "场景"):
        return rest
    return f"{name}: {rest}" if rest else name


def _cased(name: str) -> str:
    return " ".join(map(ordinary_case, name.split()))
