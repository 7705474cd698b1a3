"""The blocks in which MVU cards set their variables. They are bookkeeping, and never shown."""

import re

_BLOCK = re.compile(
    r"(?P<fence>^```\w{0,20}\n)?<(?P<tag>update(?:[_ ]?variables?)?|initvar|json_?patch)>"
    r"(?P<body>.*?)(?:</(?P=tag)>(?(fence)(?:\n```)?)|\Z)",
    re.IGNORECASE | re.DOTALL | re.MULTILINE,
)
_PLACEHOLDER = re.compile(r"</?StatusPlaceHolderImpl ?/?>|</UpdateVariable>", re.IGNORECASE)
# Other cards use a plain <update> for news that is meant to be read.
_COMMANDS = re.compile(r"""\b_\.\w{1,9}\(|["']op["']|<(?:analysis|json_?patch|initvar)>""", re.I)


def without_updates(text: str) -> str:
    """The text without update blocks, even one that is still open, or the status panel's mark."""
    if "<" not in text:
        return text
    shown = _PLACEHOLDER.sub("", _BLOCK.sub(lambda one: "" if _is_update(one) else one[0], text))
    return text if len(shown) == len(text) else re.sub(r"\n{3,}", "\n\n", shown).strip()


def update_blocks(text: str) -> list[str]:
    """Each with its tags."""
    return [block[0] for block in _BLOCK.finditer(text) if _is_update(block)]


def _is_update(block: re.Match[str]) -> bool:
    return block["tag"].lower() != "update" or _COMMANDS.search(block["body"]) is not None
