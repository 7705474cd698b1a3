"""The operator's settings, from the environment or `.env`."""

from pathlib import Path

import platformdirs
from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict


def data_folder() -> Path:
    return platformdirs.user_data_path("greenroom", appauthor=False)


class Config(BaseSettings):
    """Each field is read from `GREENROOM_<NAME>`, unless it names another variable."""

    model_config = SettingsConfigDict(
        env_prefix="GREENROOM_",
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        populate_by_name=True,
        frozen=True,
    )

    discord_token: SecretStr | None = Field(None, validation_alias="DISCORD_TOKEN")
    discord_api: str | None = None
    discord_gateway: str | None = None
    base_url: str | None = Field(None, validation_alias="OPENAI_BASE_URL")
    api_key: SecretStr | None = Field(None, validation_alias="OPENAI_API_KEY")
    provider: str | None = None
    model: str = ""
    side_model: str = ""
    models: str = ""
    context_tokens: int = Field(16_384, ge=512)
    stall_seconds: float = Field(90, gt=0)
    scribe_wait_seconds: float = Field(4, ge=0)
    database_url: str = Field(
        default_factory=lambda: f"sqlite+aiosqlite:///{data_folder() / 'greenroom.db'}"
    )

    @property
    def side(self) -> str:
        return self.side_model or self.model

    @property
    def lead_choices(self) -> tuple[str, ...]:
        """The models that hosts may pick in `/settings`, the default first."""
        names = (name.strip() for name in (self.model, *self.models.split(","), self.side_model))
        return tuple(dict.fromkeys(filter(None, names)))
