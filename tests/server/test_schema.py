"""Schemathesis, against the OpenAPI document of a running server."""

import subprocess
import sys
from pathlib import Path

from servers import serving

from novinka import Engine
from novinka.demo import load_sample

# The engine takes more than the schema promises (7 for "7") and refuses some of what it allows (a control character
# in an id), so the two checks that want them equal are left out.
# Every endpoint is tried without a key in tests/api, which is much quicker.
CHECKS = "--checks=all", "--exclude-checks=negative_data_rejection,positive_data_acceptance,ignored_auth"
# Adding a feed fetches its URL, and no made-up URL may be fetched. Revoking could take away the fuzzer's own key.
FETCHING = "add_feed", "import_feeds"
LEFT_OUT = *FETCHING, "revoke_key"


def test_no_request_breaks_the_server_or_its_document(tmp_path):
    with Engine.open(tmp_path / "news.db") as engine:
        load_sample(engine)
        key = engine.create_key().token
    with serving(tmp_path / "news.db", tmp_path) as server:
        document = server.client().get("/openapi.json").json()["paths"]
        writing = {
            spec["operationId"]
            for path in document
            if "feeds" in path
            for method, spec in document[path].items()
            if method == "post"
        }
        assert writing == set(FETCHING)
        command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json", *CHECKS]
        command += [f"--exclude-operation-id={name}" for name in LEFT_OUT]
        command += ["-H", f"Authorization: Bearer {key}", "--seed=1", "--max-examples=5", "--no-color"]
        command += ["--phases=examples,coverage,fuzzing", "--suppress-health-check=all", "--request-timeout=120"]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    with Engine.open(tmp_path / "news.db") as engine:
        assert engine.size().facts > 100  # the fuzzer got past the door
        assert not engine.feeds()
    assert "Traceback" not in server.log.read_text()
