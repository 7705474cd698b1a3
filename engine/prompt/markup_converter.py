"""Parses the HTML that `markup` has found, and writes it as markdown."""

import re
from typing import Any

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from engine.prompt.markup import BLOCKS, DROPPED, GAP, MAX_FORMATTED_TAGS

_NOT_DISPLAYED = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)


def convert(source: str) -> str:
    # Wrapped, so that the parser never takes a short text for a file name or an address.
    soup = BeautifulSoup(f"<body>{source}", "html.parser")
    for tag in soup.find_all(DROPPED.split()):
        tag.extract()
    for tag in soup.find_all(_is_hidden):
        tag.extract()
    if source.count("<") > MAX_FORMATTED_TAGS:
        return soup.get_text()  # the converter is quadratic in a list's length
    for tag in soup.select("details:not([open]) > summary"):
        tag.name = "div"
        if (details := tag.parent) is not None:
            details.insert_before(tag)
    for tag in soup.find_all(BLOCKS.split()):
        tag.name = "folded" if tag.name == "details" and not tag.has_attr("open") else "div"
    converter = _DiscordConverter(
        heading_style="atx", bullets="-", escape_asterisks=False, escape_underscores=False
    )
    try:
        return converter.convert_soup(soup)
    except RecursionError:
        return soup.get_text()


def _is_hidden(tag: Tag) -> bool:
    return tag.has_attr("hidden") or bool(_NOT_DISPLAYED.search(str(tag.get("style", ""))))


class _DiscordConverter(MarkdownConverter):
    """Discord underlines, has no tables, and links only to the web."""

    def convert_u(self, el: Tag, text: str, parent_tags: Any) -> str:
        return text.replace(text.strip(), f"__{text.strip()}__", 1) if text.strip() else text

    def convert_folded(self, el: Tag, text: str, parent_tags: Any) -> str:
        """What a reader would have to open is a spoiler."""
        paragraphs = re.split(rf"\n[\s{GAP}]*\n", text.replace("||", ""))
        hidden = (paragraph.replace(GAP, "").strip() for paragraph in paragraphs)
        return "".join(f"\n\n||{paragraph}||" for paragraph in hidden if paragraph) + "\n\n"

    def convert_strike(self, el: Tag, text: str, parent_tags: Any) -> str:
        return text.replace(text.strip(), f"~~{text.strip()}~~", 1) if text.strip() else text

    def convert_a(self, el: Tag, text: str, parent_tags: Any) -> str:
        address = str(el.get("href", ""))
        if text.strip() and text != address and address.startswith(("https://", "http://")):
            return f"[{text}]({address})"
        return text

    def convert_td(self, el: Tag, text: str, parent_tags: Any) -> str:
        return f"{text.strip()} · " if text.strip() else ""

    convert_th = convert_td

    def convert_tr(self, el: Tag, text: str, parent_tags: Any) -> str:
        return text.strip().removesuffix(" ·") + "\n"
