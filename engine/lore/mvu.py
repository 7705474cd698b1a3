"""Telling which entries of an MVU card are not lore, but the workings of its variables."""

import re
from typing import Literal

from engine.lore.book import LoreEntry

Purpose = Literal["initial", "rules", "format", "display", "lore"]
"""Initial values; when they change; how to write a change; a printout of them; all else."""

_TAG = re.compile(r"[\[【［] ?(initvar|mvu_update|mvu_plot) ?[\]】］]", re.IGNORECASE)
_SCRIPT = re.compile(r"<%.*?(?:%>|\Z)", re.DOTALL)
_PRINTING_MACRO = re.compile(r"\{\{ ?(?:get_|format_)\w{1,12}_variable::[^{}]{0,200}\}\}", re.I)
_UPDATE_TAG = re.compile(r"<(?:update_?variables?|json_?patch)>", re.IGNORECASE)
_COMMAND = re.compile(r"""\b_\.(?:set|add|insert|assign|remove|delete|alter)\(|["']op["'] ?:""")
_RULES_TITLE = re.compile(
    r"[变變][量數](?:更新|[输輸]出|规则|規則|格式)|variables? (?:update|output)|update rules", re.I
)
_FORMAT_TITLE = re.compile("格式|format", re.IGNORECASE)
_CHECK = re.compile(r"^[ \t]++check:", re.MULTILINE)
_MARKUP = re.compile(r"</?[\w-]{1,60}>|//.*|[\W_]")
_BRANCH = re.compile(r"\b(?:if|switch) ?\(")
# Beside the values, a printout has at most a heading, and a label for each.
_HEADING_LENGTH = 80
_LABEL_LENGTH = 24


def for_the_lead(entry: LoreEntry) -> bool:
    return purpose_of(entry) == "lore"


def purpose_of(entry: LoreEntry) -> Purpose:
    tags = {tag.lower() for tag in _TAG.findall(entry.title)}
    if "initvar" in tags:
        return "initial"
    if _only_prints(entry.content):
        return "display"
    if "mvu_plot" in tags or not (tags or _plainly_rules(entry)):
        return "lore"
    return "format" if _FORMAT_TITLE.search(entry.title) else "rules"


def without_scripts(content: str) -> str:
    """An entry's own words, without templates or the macros that print variables."""
    return _PRINTING_MACRO.sub("", _SCRIPT.sub("", content))


def _plainly_rules(entry: LoreEntry) -> bool:
    """One sign is not enough: lore may mention the block, and any card may have update rules."""
    titled = bool(_RULES_TITLE.search(entry.title))
    if not (titled or ("<" in entry.content and _UPDATE_TAG.search(entry.content))):
        return False
    words = without_scripts(entry.content)
    signs = (_UPDATE_TAG.search(words), _COMMAND.search(words), _CHECK.search(words))
    return titled + sum(map(bool, signs)) + ("stat_data" in entry.content) >= 2


def _only_prints(content: str) -> bool:
    if "stat_data" not in content and "display_data" not in content:
        return False
    scripts = _SCRIPT.findall(content)
    if _UPDATE_TAG.search(content) or any(map(_BRANCH.search, scripts)):
        return False
    lines = _PRINTING_MACRO.sub("\0", _SCRIPT.sub("\0", content)).split("\n")
    labels = [len(_MARKUP.sub("", line)) // line.count("\0") for line in lines if "\0" in line]
    heading = sum(len(_MARKUP.sub("", line)) for line in lines if "\0" not in line)
    return bool(labels) and max(labels) <= _LABEL_LENGTH and heading <= _HEADING_LENGTH
