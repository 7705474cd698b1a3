"""Status blocks in a reply, which are drawn as panels and are no part of its prose."""

import re

_TAGGED = re.compile(r"<(status\w{0,9}|状态栏)>.*?(?:</\1>|\Z)", re.IGNORECASE | re.DOTALL)


def without_panels(text: str) -> str:
    """The prose alone. Text with no panel is unchanged."""
    prose = _TAGGED.sub("", text)
    return text if prose == text else re.sub(r"\n{3,}", "\n\n", prose).strip()
