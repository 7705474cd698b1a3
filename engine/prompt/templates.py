"""Prompts are template files beside their feature. Users' text is only ever a value in them."""

from functools import cache
from importlib.resources import files

import jinja2

_JINJA = jinja2.Environment(
    undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True, autoescape=False
)


@cache
def _template(package: str, name: str) -> jinja2.Template:
    return _JINJA.from_string(files(package).joinpath(f"{name}.jinja").read_text("utf-8"))


def render(package: str, name: str, /, **values: object) -> str:
    return _template(package, name).render(values).strip()
