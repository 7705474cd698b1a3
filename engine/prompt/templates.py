"""Prompts are template files beside their feature. Users' text is only ever a value in them."""

from functools import cache
from importlib.resources import files

import jinja2

from engine.locales import Message, english

_JINJA = jinja2.Environment(
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    autoescape=False,
    finalize=lambda value: english(value) if isinstance(value, Message) else value,
)


@cache
def _template(package: str, name: str) -> jinja2.Template:
    return _JINJA.from_string(files(package).joinpath(f"{name}.jinja").read_text("utf-8"))


def render(package: str, name: str, /, **values: object) -> str:
    return _template(package, name).render(values).strip()
