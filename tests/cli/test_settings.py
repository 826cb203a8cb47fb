"""A wrong setting is named as it was written, with where it was written and what it may be."""

import pytest

from novinka.errors import InputError
from novinka.settings import load_settings


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("prot = 1", r"prot in .*settings.toml is not a setting; those are db, .*port"),
        ("port = 70000", "port in .* must be a whole number from 0 to 65535, not 70000"),
        ("visitor_rate = -1", "must be a whole number from 0 up"),
        ('keep_events = "30d"', "must be a number above 0, up to 36500, not '30d'"),
        ('access_log = "maybe"', "must be true or false"),
        ('allow_hosts = ["nas", "attic"]', "must be text in one pair of quotes"),
        ("db = news.db", "settings.toml is not TOML: .*line 1"),
    ],
)
def test_in_the_file(tmp_path, line, message):
    (tmp_path / "settings.toml").write_text(line + "\n")
    with pytest.raises(InputError, match=message):
        load_settings(tmp_path / "settings.toml")


def test_in_a_variable_or_a_flag(monkeypatch):
    monkeypatch.setenv("NOVINKA_PORT", "http")
    with pytest.raises(InputError, match=r"^NOVINKA_PORT must be"):
        load_settings()
    with pytest.raises(InputError, match=r"^--keep-articles must be"):
        load_settings(port=80, keep_articles=0)
