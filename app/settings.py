"""Everything that can be configured, read from `TAGLOOM_*` environment variables."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import AnyUrl, Field, SecretStr, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

PREFIX = "TAGLOOM_"
HOUR = 3600


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, hide_input_in_errors=True)

    data_dir: Path = Path("tagloom-data")
    database_url: str | None = Field(default=None, repr=False, description="SQLite in the data folder if left out.")
    redis_url: str | None = Field(default=None, repr=False, pattern="^(redis|rediss|unix)://")
    api_key: SecretStr | None = None
    admin_key: SecretStr | None = None
    auto_retrain: bool = True
    dask_scheduler: str | None = None
    cors_origins: Annotated[list[str], NoDecode] = Field(default=[], description="Separated by commas.")
    access_log: bool = True
    keep_models: int = Field(
        default=3, ge=1, description="How many versions can be rolled back to, the serving one included."
    )
    erasure_delay: float = Field(
        default=12 * HOUR,
        ge=0,
        le=20 * HOUR,
        description="Seconds for which erasures gather before a retrain forgets them.",
    )
    job_lease: float = Field(
        default=15, ge=1, description="Seconds of silence after which a training job counts as lost."
    )

    @field_validator("cors_origins", mode="before")
    @classmethod
    def _split(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @field_validator("cors_origins")
    @classmethod
    def _as_browsers_send_them(cls, addresses: list[str]) -> list[str]:
        return [address if address in ("*", "null") else _origin(address) for address in addresses]

    @field_validator("api_key", "admin_key")
    @classmethod
    def _fits_a_header(cls, value: SecretStr | None) -> SecretStr | None:
        if value is not None and not re.fullmatch("[!-~]+", value.get_secret_value()):
            raise ValueError("a key must be printable ASCII, with no spaces")
        return value

    def folder(self, name: str = "") -> Path:
        """The data folder, or one inside it. It is made, for its owner's eyes only, if it is missing."""
        for path in (self.data_dir, self.data_dir / name):
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
        return path.resolve()

    def environment(self) -> dict[str, str]:
        """The variables from which a child process reads these same settings."""
        return {PREFIX + name.upper(): _as_variable(value) for name, value in self}


def _origin(address: str) -> str:
    """In lower case and ASCII, with no path and no default port."""
    if origin := re.match(r"[^/]+://[^/*@?#]+(?=/|$)", str(AnyUrl(address)) if "://" in address else ""):
        return origin[0]
    raise ValueError(f"{address} is not an origin, such as https://blog.example")


def _as_variable(value: object) -> str:
    match value:
        case None:
            return ""
        case SecretStr():
            return value.get_secret_value()
        case list():
            return ",".join(value)
    return str(value)
