"""Providers' differences, read from `profiles.toml`."""

import re
import tomllib
from collections.abc import Mapping
from importlib.resources import files
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel

from engine.config import Config
from engine.errors import PlayError
from engine.locales import commas, tr
from engine.models.request import HOUR, CacheLife, Reasoning

Fields = dict[str, Any]


class Dialect(BaseModel, frozen=True, extra="forbid"):
    """How to ask one model on one provider. The defaults suit an unknown server."""

    # Some servers ignore one name in silence. Those that refuse one say so, and it is dropped.
    limit_fields: tuple[str, ...] = ("max_tokens", "max_completion_tokens")
    max_output_tokens: int | None = None
    max_stop_strings: int = 4
    max_temperature: float = 2
    temperature_while_thinking: bool = True
    json_mode: Literal["schema", "object", "none"] = "schema"
    system_role: bool = True
    alternate_roles: bool = False

    thinks: Literal["never", "on_request", "by_default", "always"] = "on_request"
    # The fields that ask for each level. A level that is missing sends nothing.
    reasoning: dict[Reasoning, Fields] = {
        "off": {"reasoning_effort": "none"},
        "low": {"reasoning_effort": "low"},
        "medium": {"reasoning_effort": "medium"},
        "high": {"reasoning_effort": "high"},
    }
    unopened_think: bool = False  # Its thoughts have a closing tag and no opening one.
    # With tools, earlier replies must have a `reasoning_content`.
    wants_reasoning_back: bool = False
    # How rounds of tool calls go back. See `round_messages`.
    takes_reasoning_back: bool = True  # A round's, in the field that it came in.
    thinks_after_calls: bool = True  # False where it demands back a thought that it never gave.
    tool_role: bool = True  # False sends calls and their results as text.
    null_content: bool = True  # False sends an empty text beside calls that came with none.
    names_results: bool = False
    empty_parameters: bool = True  # False declares no `parameters` for a tool that has none.
    # What a cache marker may ask for. Empty for a model that caches unasked, or not at all.
    cache_lives: tuple[CacheLife, ...] = ()

    prose_extras: Fields = {}  # Sent with calls that have no schema.
    data_extras: Fields = {}  # Sent with calls that have one.
    refused: frozenset[str] = frozenset()  # Fields never to send.

    # Paths into `usage`. The first that is present counts.
    cached_fields: tuple[str, ...] = (
        "prompt_tokens_details.cached_tokens",
        "prompt_cache_hit_tokens",
        "cache_read_input_tokens",
        "cached_tokens",
    )
    cache_write_fields: tuple[str, ...] = (
        "prompt_tokens_details.cache_write_tokens",
        "prompt_tokens_details.cache_creation_input_tokens",
        "prompt_tokens_details.cache_creation_tokens",
        "cache_write_tokens",
        "cache_creation_input_tokens",
    )

    def level(self, reasoning: Reasoning) -> Reasoning:
        """The nearest level to `reasoning` that this model has."""
        return "low" if reasoning == "off" and self.thinks == "always" else reasoning

    def will_think(self, reasoning: Reasoning) -> bool:
        if self.thinks in ("never", "always"):
            return self.thinks == "always"
        if reasoning in self.reasoning:
            return reasoning != "off"
        return self.thinks == "by_default"


class Profile(BaseModel, frozen=True, extra="forbid"):
    name: str
    label: str
    base_url: str = ""
    needs_key: bool = False
    key_url: str = ""  # Where a person gets a key.
    offered: bool = True  # Whether an operator may choose it.
    context_source: Literal["listing", "llamacpp", "ollama", "koboldcpp"] = "listing"
    listing_headers: dict[str, str] = {}
    dialect: Dialect = Dialect()

    def dialect_for(self, model: str) -> Dialect:
        dialect = self.dialect
        for rule in _RULES:
            applies = not rule.providers or self.name in rule.providers
            if applies and re.search(rule.pattern, model, re.IGNORECASE):
                changes = {key: getattr(rule.dialect, key) for key in rule.dialect.model_fields_set}
                dialect = dialect.model_copy(update=changes)
        return dialect


class _Rule(BaseModel, frozen=True, extra="forbid"):
    pattern: str
    providers: tuple[str, ...] = ()
    dialect: Dialect


_DATA = tomllib.loads(files("engine.models").joinpath("profiles.toml").read_text("utf-8"))
_RULES = [_Rule(**rule) for rule in _DATA["models"]]
_ALL = {name: Profile(name=name, **fields) for name, fields in _DATA["providers"].items()}

PROFILES: Mapping[str, Profile] = {name: each for name, each in _ALL.items() if each.offered}


def cache_lives(dialect: Dialect, config: Config) -> tuple[CacheLife, ...]:
    """The dialect's, unless the operator has said otherwise."""
    if not _chosen(config.cache_markers, usual=bool(dialect.cache_lives)):
        return ()
    return (
        ("5m", HOUR) if _chosen(config.cache_hour, usual=HOUR in dialect.cache_lives) else ("5m",)
    )


def _chosen(choice: bool | None, *, usual: bool) -> bool:
    return usual if choice is None else choice


def profile_of(config: Config) -> Profile:
    """The profile that the operator named, or else the one that the base URL points to."""
    if config.provider:
        if profile := _ALL.get(re.sub(r"\W", "", config.provider.lower())):
            return profile
        raise PlayError(
            tr(
                "`GREENROOM_PROVIDER` is {name}, which is not a known provider.",
                name=repr(config.provider),
            ),
            remedy=tr("Use one of: {items}.", items=commas(PROFILES)),
        )
    if not config.base_url:
        return _ALL["openai"]
    try:
        address = urlsplit(config.base_url)
        host, port = address.hostname, address.port
    except ValueError:
        return _ALL["other"]
    for profile in PROFILES.values():
        usual = urlsplit(profile.base_url)
        # A self-hosted server may be on any host, but usually keeps its port.
        if profile.base_url and (port == usual.port if usual.port else host == usual.hostname):
            return profile
    return _ALL["other"]
