"""The operator's settings, from the environment or `.env`."""

import re
from pathlib import Path
from typing import Any

import platformdirs
from pydantic import Field, SecretStr, ValidationError, ValidationInfo, field_validator
from pydantic_core import ErrorDetails
from pydantic_settings import BaseSettings, SettingsConfigDict

from engine import limits, typed_values
from engine.errors import PlayError
from engine.prices import read_prices
from engine.shards import MAX_SHARDS, checked_ids

ENV_FILE = Path(".env")


def data_folder() -> Path:
    return platformdirs.user_data_path("greenroom", appauthor=False)


class Config(BaseSettings):
    """Each field is read from `GREENROOM_<NAME>`, unless it names another variable."""

    model_config = SettingsConfigDict(
        env_prefix="GREENROOM_",
        env_file=ENV_FILE,
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        populate_by_name=True,
        frozen=True,
        hide_input_in_errors=True,
    )

    discord_token: SecretStr | None = Field(None, validation_alias="DISCORD_TOKEN")
    discord_api: str | None = None
    discord_gateway: str | None = None
    discord_rate: float | None = Field(None, ge=0)
    base_url: str | None = Field(None, validation_alias="OPENAI_BASE_URL")
    api_key: SecretStr | None = Field(None, validation_alias="OPENAI_API_KEY")
    provider: str | None = None
    model: str = ""
    side_model: str = ""
    models: str = ""
    local_model: str = "HuggingFaceTB/SmolLM2-360M-Instruct"
    embeddings: str = ""
    prices: str = ""
    servers: str = ""
    monthly_cap: str = limits.OFF
    server_budget: str = "5M tokens a day"
    chat_budget: str = limits.OFF
    player_budget: str = limits.OFF
    turns_per_minute: int = Field(20, ge=0)
    calls_at_once: int = Field(512, ge=1)
    fallback_model: str = ""
    fallback_side_model: str = ""
    fallback_base_url: str | None = None
    fallback_api_key: SecretStr | None = None
    fallback_context_tokens: int | None = Field(None, ge=512)
    cache_markers: bool | None = None
    cache_hour: bool | None = None
    cache_presets: bool = False
    tools: str = ""
    tool_seconds: float = Field(120, gt=0)
    tool_tokens: int = Field(16_000, ge=100)
    context_tokens: int = Field(16_384, ge=512)
    stall_seconds: float = Field(90, gt=0)
    scribe_wait_seconds: float = Field(4, ge=0)
    stop_seconds: float = Field(6, ge=0)
    settlements_at_once: int = Field(8, ge=1)
    shards: str = ""
    shard_count: int | None = Field(None, ge=1, le=MAX_SHARDS)
    shards_per_pod: int | None = Field(None, ge=1)
    pod: str = ""
    log_level: str = "info"
    log_format: str = "auto"
    log_text: bool = False
    monitor: str = "127.0.0.1:9464"
    call_text_days: int | None = Field(30, ge=0)
    call_cost_days: int | None = Field(400, ge=1)
    leave_grace_days: int | None = Field(30, ge=1)
    privacy_contact: str = ""
    privacy_notice: str = ""
    privacy_url: str = ""
    database_url: str = Field(default_factory=lambda: f"sqlite:///{data_folder() / 'greenroom.db'}")

    @field_validator("tools", mode="before")
    @classmethod
    def _switch_as_text(cls, value: object) -> object:
        return typed_values.switch_or_names(str(value)) if isinstance(value, bool) else value

    @field_validator("*", mode="before")
    @classmethod
    def _as_meant(cls, value: object, info: ValidationInfo) -> object:
        if not isinstance(value, str):
            return value
        assert info.field_name is not None
        if text := typed_values.unquote(value):
            read = _READERS.get(info.field_name, str)
            return read(text if read in _VERBATIM else typed_values.narrow(text))
        return cls.model_fields[info.field_name].get_default(call_default_factory=True)

    @field_validator("monthly_cap", "server_budget", "chat_budget", "player_budget")
    @classmethod
    def _in_one_currency(cls, value: str, info: ValidationInfo) -> str:
        currency = read_prices(info.data.get("prices", "")).currency
        if any(one.currency not in ("", currency) for one in limits.read_limits(value, "month")):
            raise ValueError(f"Give money in {currency}, or GREENROOM_PRICES in this currency")
        return value

    def serves(self, server_id: str) -> bool:
        """Whether the operator allows play in this Discord server."""
        return not self.servers or f",{server_id}," in f",{self.servers},"

    def for_the_operator(self) -> "Config":
        """For a command-line tool, which only the monthly cap and admins' own budgets hold back."""
        lifted = dict.fromkeys(("server_budget", "chat_budget", "player_budget"), limits.OFF)
        return self.model_copy(update={**lifted, "turns_per_minute": 0, "servers": ""})

    def changed(self, **values: object) -> "Config":
        """A copy with these values, which are read and checked as the environment's are."""
        return load_config(**{**dict(self), **values})

    @property
    def has_model(self) -> bool:
        """Whether the operator named any part of a model. If not, the trial model is used."""
        return bool(self.model or self.api_key or self.base_url)

    @property
    def monitor_address(self) -> tuple[str, int] | None:
        """Where metrics and health are served, unless that is off."""
        host, _, port = self.monitor.rpartition(":")
        return (host.strip("[]"), int(port)) if host else None

    @property
    def side(self) -> str:
        return self.side_model or self.model

    def offers_tools(self, model: str) -> bool:
        """`tools` is a switch for every lead, or else names those that get them."""
        return self.tools == "true" or any(is_model(name, model) for name in self.tool_models)

    @property
    def tool_models(self) -> tuple[str, ...]:
        """The names that `tools` lists."""
        return () if self.tools in ("", "true") else tuple(self.tools.split(","))

    @property
    def lead_choices(self) -> tuple[str, ...]:
        """The models that hosts may pick in `/settings`, the default first."""
        names = (name.strip() for name in (self.model, *self.models.split(","), self.side_model))
        return tuple(dict.fromkeys(filter(None, names)))


def is_model(name: str, model: str) -> bool:
    """A name that an operator typed matches in any case, with or without its `maker/`."""
    return name.casefold() in (model.casefold(), model.casefold().rpartition("/")[2])


def _checked_prices(text: str) -> str:
    read_prices(text)
    return text


_VERBATIM = (
    *(str, typed_values.secret),
    *(typed_values.base_url, typed_values.web_url, typed_values.socket_url),
)
_READERS = {
    "log_level": typed_values.log_level,
    "log_format": typed_values.log_format,
    "log_text": typed_values.switch,
    "monitor": typed_values.listening_address,
    "prices": _checked_prices,
    "servers": limits.server_ids,
    "monthly_cap": limits.checked_cap,
    "server_budget": limits.checked_budget,
    "chat_budget": limits.checked_budget,
    "player_budget": limits.checked_budget,
    "turns_per_minute": limits.count_or_off,
    "fallback_base_url": typed_values.base_url,
    "fallback_api_key": typed_values.secret,
    "fallback_context_tokens": typed_values.token_count,
    "calls_at_once": typed_values.whole_number,
    "settlements_at_once": typed_values.whole_number,
    "shards": checked_ids,
    "shard_count": typed_values.whole_number,
    "shards_per_pod": typed_values.whole_number,
    "call_text_days": typed_values.days,
    "call_cost_days": typed_values.days,
    "leave_grace_days": typed_values.days,
    "privacy_url": typed_values.web_url,
    "cache_markers": typed_values.switch_or_auto,
    "cache_hour": typed_values.switch_or_auto,
    "cache_presets": typed_values.switch,
    "tools": typed_values.switch_or_names,
    "discord_token": typed_values.secret,
    "api_key": typed_values.secret,
    "base_url": typed_values.base_url,
    "discord_api": typed_values.web_url,
    "discord_gateway": typed_values.socket_url,
    "discord_rate": typed_values.rate,
    "context_tokens": typed_values.token_count,
    "tool_seconds": typed_values.seconds,
    "tool_tokens": typed_values.token_count,
    "stop_seconds": typed_values.seconds,
    "stall_seconds": typed_values.seconds,
    "scribe_wait_seconds": typed_values.seconds,
}


class BadSettings(PlayError):
    """Some settings cannot be used. `faults` holds what to fix, by field."""

    def __init__(self, faults: dict[str, str]) -> None:
        super().__init__("\n".join(faults.values()))
        self.faults = faults


def load_config(**overrides: Any) -> Config:
    """Read the settings. A refusal names each variable and its fix, and shows no secret."""
    try:
        return Config(**overrides)
    except ValidationError as error:
        raise BadSettings(dict(map(_fault, error.errors()))) from None
    except UnicodeDecodeError:
        raise PlayError(
            f"{ENV_FILE.resolve()} is not UTF-8 text.",
            remedy="Open it in an editor and save it with the encoding UTF-8.",
        ) from None
    except OSError as error:
        raise PlayError(
            f"Could not read {ENV_FILE.resolve()}: {error.strerror}.",
            remedy="Run Greenroom as the user who owns that file.",
        ) from None


def usable_config() -> tuple[Config, list[str]]:
    """The settings with defaults in place of the bad ones, and what was wrong with those."""
    try:
        return load_config(), []
    except BadSettings as error:
        return load_config(**dict.fromkeys(error.faults, "")), list(error.faults.values())


def variable(field: str) -> str:
    """The environment variable that sets a field."""
    alias = Config.model_fields[field].validation_alias
    return alias if isinstance(alias, str) else f"GREENROOM_{field.upper()}"


def without_credentials(url: str) -> str:
    """An address that is safe to print: no user, password or query."""
    return re.sub(r"^(\w[\w+.-]*://)?.*@", r"\1***@", url).partition("?")[0]


def _fault(error: ErrorDetails) -> tuple[str, str]:
    where = error["loc"][0]
    field = next(name for name in Config.model_fields if where in (name, variable(name)))
    fix = error["msg"].removeprefix("Value error, ").replace("Input should", "It should", 1)
    shown = without_credentials(str(error["input"]))
    # A long unbroken word may be a key that was pasted on the wrong line.
    if field in ("discord_token", "api_key", "fallback_api_key") or re.search(r"[\w-]{24}", shown):
        return field, f"{variable(field)} cannot be used. {fix}."
    return field, f'{variable(field)} is "{shown}", which cannot be used. {fix}.'
