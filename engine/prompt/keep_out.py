"""The topics that hosts keep out, as every prompt that invents story is told them."""

from engine.prompt.templates import render
from engine.prompt.transcript import as_text
from engine.story.settings import Settings


def keep_out_rule(settings: Settings) -> str:
    """Empty if there are none. Give it the settings as they are now, never a frozen copy."""
    topics = "; ".join(filter(None, map(str.strip, settings.keep_out.splitlines())))
    return render(__package__, "keep_out", topics=as_text(topics)) if topics else ""


def with_keep_out(rules: str, settings: Settings) -> str:
    return f"{rules}\n{keep_out_rule(settings)}".strip()
