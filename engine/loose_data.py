"""Data that an author wrote inside a text: JSON, JSON5 or YAML, perhaps in a code fence."""

import re
import textwrap
from typing import Any

import pyjson5

from engine.file_yaml import BadYaml, from_yaml
from engine.locales import tr

_FENCE = re.compile(r"^[ \t]*+```.*$", re.MULTILINE)
_LIKE_JSON = re.compile(r"\s*+(?:[{\[]|/[/*])")


class BadData(ValueError):
    """Its text ends a sentence about the data, such as "is not valid JSON at line 3."."""


def read_data(text: str) -> Any:
    """In YAML only plain whole numbers are numbers, and a key with no value holds ""."""
    text = textwrap.dedent(_FENCE.sub("", text.replace("\r\n", "\n").replace("\ufeff", "")))
    fault = None
    if _LIKE_JSON.match(text):
        try:
            return read_json5(text)
        except BadData as error:
            fault = error
    try:
        return from_yaml(text, nothing="")
    except BadYaml as error:
        raise fault or BadData(*error.args) from error


def read_json5(text: str) -> Any:
    try:
        return pyjson5.decode(text)
    except pyjson5.Json5NestingTooDeep as error:
        raise BadData(tr("is nested too deep.")) from error
    except pyjson5.Json5DecoderException as error:
        near = re.search(r"near (\d+)", error.message or "")
        line = text.count("\n", 0, int(near[1]) if near else None) + 1
        unclosed = isinstance(error, pyjson5.Json5EOF)
        cause = (
            tr("a bracket or quote is never closed")
            if unclosed
            else tr("look for a comma or a quote")
        )
        raise BadData(
            tr("is not valid JSON at line {line}: {cause}.", line=line, cause=cause)
        ) from error
