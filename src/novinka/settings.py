"""Settings come from flags, then NOVINKA_* variables, then a TOML file."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Any

import msgspec
import platformdirs

from novinka.errors import InputError

MAX_WORKERS = 64
MAX_KEPT_DAYS = 36_500
Days = Annotated[float, msgspec.Meta(gt=0, le=MAX_KEPT_DAYS)]


def _default_store() -> str:
    return str(platformdirs.user_data_path("novinka") / "novinka.db")


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    db: str = msgspec.field(default_factory=_default_store)  # a path, or a postgresql:// URL
    allow_hosts: str = ""  # comma-separated: private hosts that feeds may be fetched from
    host: str = "127.0.0.1"
    port: Annotated[int, msgspec.Meta(ge=0, le=65_535)] = 8000  # 0: any that is free
    workers: Annotated[int, msgspec.Meta(ge=1, le=MAX_WORKERS)] = 1  # processes that answer requests
    public_url: str = ""  # the web reader's address, if people reach it by a name other than localhost
    access_log: bool = False  # log every request, and not only those that fail or are slow
    trusted_proxies: str = "127.0.0.1,::1"  # comma-separated addresses or networks whose X-Forwarded-For is believed
    keep_articles: Days | None = None  # None: for ever
    keep_events: Days | None = None
    # Requests a minute; 0 is no limit.
    visitor_rate: Annotated[int, msgspec.Meta(ge=0)] = 600  # from one address, with publishable keys
    secret_rate: Annotated[int, msgspec.Meta(ge=0)] = 0  # with one secret key


def load_settings(config: Path | None = None, **flags: object) -> Settings:
    """A flag that is None was not given."""
    given = _from_file(config)
    for name in Settings.__struct_fields__:
        if value := os.environ.get(f"NOVINKA_{name.upper()}"):
            given[name] = value
    given |= {name: value for name, value in flags.items() if value is not None}
    try:
        return msgspec.convert(given, Settings, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"a setting is wrong: {error}") from None


def _from_file(named: Path | None) -> dict[str, Any]:
    path = named or platformdirs.user_config_path("novinka") / "novinka.toml"
    if not named and not path.exists():
        return {}
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read the settings in {path}: {error}") from None
