"""Settings come from flags, then NOVINKA_* variables, then a TOML file."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Any

import msgspec
import platformdirs
from msgspec import inspect

from novinka.errors import InputError

MAX_WORKERS = 64
MAX_KEPT_DAYS = 36_500
Days = Annotated[float, msgspec.Meta(gt=0, le=MAX_KEPT_DAYS)]


def _default_store() -> str:
    return str(platformdirs.user_data_path("novinka") / "novinka.db")


class Settings(msgspec.Struct, frozen=True):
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
    path = config or platformdirs.user_config_path("novinka") / "novinka.toml"
    in_file = _read(path) if config or path.exists() else {}
    given = {name: (value, f"{name} in {path}") for name, value in in_file.items()}
    for name in Settings.__struct_fields__:
        if value := os.environ.get(variable := f"NOVINKA_{name.upper()}"):
            given[name] = value, variable
    given |= {name: (value, f"--{name.replace('_', '-')}") for name, value in flags.items() if value is not None}
    return Settings(**{name: _checked(name, value, origin) for name, (value, origin) in given.items()})


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot read the settings in {path}: {error.strerror}") from None
    except ValueError as error:
        raise InputError(f'{path} is not TOML: {error}; write lines like db = "news.db" and port = 8000') from None


def _checked(name: str, value: object, origin: str) -> Any:
    kinds = {field.name: field.type for field in msgspec.structs.fields(Settings)}
    if name not in kinds:
        raise InputError(f"{origin} is not a setting; those are {', '.join(kinds)}")
    try:
        return msgspec.convert(value, kinds[name], strict=False)
    except msgspec.ValidationError:
        raise InputError(f"{origin} must be {_wanted(inspect.type_info(kinds[name]))}, not {value!r:.60}") from None


def _wanted(kind: inspect.Type) -> str:
    match kind:
        case inspect.UnionType(types=(first, *_)):
            return _wanted(first)
        case inspect.IntType(ge=least, le=most):
            return f"a whole number from {least} {f'to {most}' if most else 'up'}"
        case inspect.FloatType(gt=above, le=most):
            return f"a number above {above}, up to {most}"
        case inspect.BoolType():
            return "true or false"
    return "text in one pair of quotes"
