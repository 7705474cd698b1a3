"""YAML in which a text stays the text that it was, and no file can cost more than its size."""

import json
import re
from typing import Any

import yaml
from pydantic import BaseModel

from engine.file_yaml import BadYaml, from_yaml

__all__ = ["BadYaml", "from_yaml", "to_json", "to_yaml"]

_BaseDumper: Any = getattr(yaml, "CSafeDumper", yaml.SafeDumper)

# YAML reads some of these as line ends, and editors trim the rest.
_NEEDS_ESCAPES = re.compile(r"[\r\x85\u2028\u2029\ufeff]|\A\s|\s\Z|[^\S\n]\n")
# What other readers of YAML would take for a number or a truth value.
_LIKE_A_VALUE = re.compile(r"[-+.\d]\S*|[yYnN]")
_NEVER_FOLD = 2**30


class _Dumper(_BaseDumper):  # type: ignore[misc]
    def ignore_aliases(self, data: object) -> bool:
        return True


def _text(dumper: Any, text: str) -> Any:
    style = "|" if "\n" in text else "'" if _LIKE_A_VALUE.fullmatch(text) else None
    style = '"' if _NEEDS_ESCAPES.search(text) else style
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _text)


def to_json(value: object) -> str:
    """For what YAML would not give back as it was: files with fields and types of their own."""
    return json.dumps(value, ensure_ascii=False, indent=2) + "\n"


def to_yaml(value: object, *, brief: bool = False) -> str:
    """`brief` leaves out a model's fields that have their defaults."""
    if isinstance(value, BaseModel):
        value = value.model_dump(mode="json", exclude_none=True, exclude_defaults=brief)
    return yaml.dump(value, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=_NEVER_FOLD)
