"""Everything that can be configured, read from `TAGLOOM_*` environment variables."""

import re
from ipaddress import ip_network
from pathlib import Path
from typing import Annotated

from pydantic import AnyUrl, Field, SecretStr, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from app.filters import parse_filters

PREFIX = "TAGLOOM_"
HOUR = 3600


def _usual_data_dir() -> Path:
    """Jekyll publishes every folder of a site whose name is not hidden, and this one holds drafts and keys."""
    usual, hidden = Path("tagloom-data"), Path(".tagloom-data")
    is_jekyll = any(Path(f"_config.{suffix}").exists() for suffix in ("yml", "yaml", "toml")) or Path("_posts").exists()
    return hidden if (is_jekyll or hidden.exists()) and not usual.exists() else usual


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, hide_input_in_errors=True)

    data_dir: Path = Field(default_factory=_usual_data_dir)
    database_url: str | None = Field(default=None, repr=False, description="SQLite in the data folder if left out.")
    redis_url: str | None = Field(default=None, repr=False, pattern="^(redis|rediss|unix)://")
    api_key: SecretStr | None = None
    admin_key: SecretStr | None = None
    auto_retrain: bool = True
    dask_scheduler: str | None = None
    word_vectors: str | None = Field(default=None, description="A model on the Hugging Face hub, or its folder.")
    cors_origins: Annotated[list[str], NoDecode] = Field(default=[], description="Separated by commas.")
    public_origins: Annotated[list[str], NoDecode] = Field(
        default=[], description="Anyone may ask about the posts on these. With none, there are no public routes."
    )
    public_filter: str = Field(default="", description="Narrows what is public, in the syntax of the API's filters.")
    public_rate: int = Field(default=300, ge=1, description="Public requests a minute, from one address to one worker.")
    trusted_proxies: Annotated[list[str], NoDecode] = Field(
        default=[], description="Addresses or networks whose X-Forwarded-For is believed."
    )
    path_prefix: str = Field(default="", description="What a proxy leaves in front of each path, such as /tagloom.")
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

    @field_validator("cors_origins", "public_origins", "trusted_proxies", mode="before")
    @classmethod
    def _split(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @field_validator("cors_origins")
    @classmethod
    def _as_browsers_send_them(cls, addresses: list[str]) -> list[str]:
        return [address if address in ("*", "null") else _origin(address) for address in addresses]

    @field_validator("public_origins")
    @classmethod
    def _whole_web_sites(cls, addresses: list[str]) -> list[str]:
        origins = list(map(_origin, addresses))
        for address, origin in zip(addresses, origins, strict=True):
            if not origin.startswith(("http://", "https://")):
                raise ValueError(f"{address} must start with https:// or http://")
            if str(AnyUrl(address)) != f"{origin}/":  # to ignore a path would make more public than was asked
                raise ValueError(f"{address} is more than an origin: give {origin}, and narrow it with a public filter")
        return origins

    @field_validator("public_filter")
    @classmethod
    def _readable(cls, query: str) -> str:
        parse_filters(query)
        return query

    @field_validator("trusted_proxies")
    @classmethod
    def _networks(cls, proxies: list[str]) -> list[str]:
        return [str(ip_network(proxy, strict=False)) for proxy in proxies]

    @field_validator("path_prefix")
    @classmethod
    def _a_path(cls, prefix: str) -> str:
        if not re.fullmatch(r"(/[\w.~-]+)*/?", prefix):
            raise ValueError("it must be a path, such as /tagloom")
        return prefix.removesuffix("/")

    @field_validator("api_key", "admin_key")
    @classmethod
    def _fits_a_header(cls, value: SecretStr | None) -> SecretStr | None:
        if value is not None and not re.fullmatch("[!-~]+", value.get_secret_value()):
            raise ValueError("a key must be printable ASCII, with no spaces")
        return value

    def folder(self, name: str = "") -> Path:
        """The data folder, or one inside it. If it is missing it is made, for its owner's eyes only and not git's."""
        is_new = not self.data_dir.exists()
        for path in (self.data_dir, self.data_dir / name):
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
        if is_new:
            (self.data_dir / ".gitignore").write_text("*\n")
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
