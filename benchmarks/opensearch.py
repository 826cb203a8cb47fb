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
from pathlib import Path
from typing import Any

import httpx
import msgspec

SEARCH = "/news/_search?filter_path=hits.hits._id,hits.hits._score,hits.hits._source"
_LINES = {"Content-Type": "application/x-ndjson"}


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
def node(home: Path) -> Iterator[tuple[str, int]]:
    """Its URL and process id. It has its default heap, of 1 GB."""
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
            with _client(f"http://127.0.0.1:{port}") as client:
                while not _is_up(client):
                    if process.poll() is not None:
                        raise RuntimeError(f"OpenSearch did not start:\n{(folder / 'out').read_text()}")
                    time.sleep(0.5)
            yield f"http://127.0.0.1:{port}", process.pid
        finally:
            process.terminate()
            process.wait()


def index(url: str, name: str, articles: list[dict[str, Any]], *, for_likes: bool) -> float:
    """The seconds from the first bulk request until all are searchable. Encoding and merging are not timed.

    An index `for_likes` stores term vectors, which spare more_like_this from analysing each time, and is then merged.
    """
    text = {"type": "text", "analyzer": "english", "term_vector": "yes" if for_likes else "no"}
    mappings = {"dynamic": False, "properties": {"title": text, "text": text}}
    lines = [msgspec.json.encode(line) + b"\n" for row in articles for line in ({"index": {"_id": row["id"]}}, row)]
    batches = [b"".join(lines[start : start + 2_000]) for start in range(0, len(lines), 2_000)]
    with _client(f"{url}/{name}") as client:
        client.put("", json={"settings": {"number_of_replicas": 0}, "mappings": mappings}).raise_for_status()
        started = time.perf_counter()
        for batch in batches:
            answer = client.post("_bulk?filter_path=errors", content=batch, headers=_LINES)
            assert not answer.raise_for_status().json()["errors"]
        client.post("_refresh").raise_for_status()
        seconds = time.perf_counter() - started
        if for_likes:
            client.post("_forcemerge?max_num_segments=1").raise_for_status()
            client.post("_refresh").raise_for_status()
    return seconds


def _is_up(client: httpx.Client) -> bool:
    with suppress(httpx.TransportError):
        return client.get("/_cluster/health?wait_for_status=yellow").is_success
    return False


def _client(url: str) -> httpx.Client:
    return httpx.Client(base_url=url, timeout=300, trust_env=False)
