"""The peer for "read next": an OpenSearch node of our own on loopback, answering more_like_this.

OPENSEARCH_HOME names an unpacked OpenSearch, such as conda-forge's libexec/opensearch; JAVA_HOME, its Java.
"""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

import httpx
import msgspec

SEARCH = "/news/_search?filter_path=hits.hits._id,hits.hits._score,hits.hits._source"
_TEXT = {"type": "text", "analyzer": "english", "term_vector": "yes"}  # stored vectors spare it analysing each time


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def query(article: str) -> bytes:
    """Ten picks, with the fields that ours have."""
    like = {"fields": ["title", "text"], "like": [{"_id": article}]}
    fields = ["title", "url", "source", "published"]
    return msgspec.json.encode(
        {"size": 10, "track_total_hits": False, "_source": fields, "query": {"more_like_this": like}}
    )


@contextmanager
def node(home: Path, articles: list[dict[str, Any]]) -> Iterator[tuple[str, int]]:
    """Its URL and process id, with the articles indexed and merged. It has its default heap, of 1 GB."""
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as temporary:
        folder, port = Path(temporary), free_port()
        shutil.copytree(home / "config", folder / "config")
        (home / "plugins").mkdir(exist_ok=True)
        options = folder / "config/jvm.options"  # it logs garbage collections into its own folder
        options.write_text("".join(line for line in options.read_text().splitlines(True) if "logs/" not in line))
        (folder / "config/opensearch.yml").write_text(
            f"{{network.host: 127.0.0.1, http.port: {port}, transport.port: {free_port()}, discovery.type: single-node,"
            f" path.data: {folder}/data, path.logs: {folder}/logs,"
            " cluster.routing.allocation.disk.threshold_enabled: false}"
        )
        if user:
            for path in (folder, *folder.rglob("*")):
                shutil.chown(path, user)
        env = os.environ | {"OPENSEARCH_PATH_CONF": f"{folder}/config"}
        with (folder / "out").open("w") as out:
            process = subprocess.Popen(home / "bin/opensearch", env=env, user=user, cwd=folder, stdout=out, stderr=out)
        try:
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=300, trust_env=False) as client:
                while not _is_up(client):
                    if process.poll() is not None:
                        raise RuntimeError(f"OpenSearch did not start:\n{(folder / 'out').read_text()}")
                    time.sleep(0.5)
                _index(client, articles)
            yield f"http://127.0.0.1:{port}", process.pid
        finally:
            process.terminate()
            process.wait()


def _is_up(client: httpx.Client) -> bool:
    with suppress(httpx.TransportError):
        return client.get("/_cluster/health?wait_for_status=yellow").is_success
    return False


def _index(client: httpx.Client, articles: list[dict[str, Any]]) -> None:
    mappings = {"dynamic": False, "properties": {"title": _TEXT, "text": _TEXT}}
    client.put("/news", json={"settings": {"number_of_replicas": 0}, "mappings": mappings}).raise_for_status()
    lines = (msgspec.json.encode(line) + b"\n" for row in articles for line in ({"index": {"_id": row["id"]}}, row))
    while batch := b"".join(islice(lines, 2_000)):
        answer = client.post("/news/_bulk", content=batch, headers={"Content-Type": "application/x-ndjson"})
        assert not answer.raise_for_status().json()["errors"]
    client.post("/news/_refresh").raise_for_status()
    client.post("/news/_forcemerge?max_num_segments=1").raise_for_status()
    client.post("/news/_refresh").raise_for_status()
