"""Instances are downloaded from a local server, checked, and kept."""

import gzip
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from herdlab.experiments.jobs import download

INSTANCE = gzip.compress(b"p cnf 3 2\n1 0\n-2 3 0\n", mtime=0)
SHA256 = hashlib.sha256(INSTANCE).hexdigest()


@pytest.fixture
def server(monkeypatch):
    """It serves INSTANCE with the faults that the path names; with "once", at first only."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.path)
            fault = "" if "once" in self.path and len(server.requests) > 1 else self.path
            self.send_response(404 if "missing" in fault else 503 if "busy" in fault else 200)
            body = INSTANCE[:-1] if "short" in fault else INSTANCE
            if "announced" in fault:
                self.send_header("Content-Length", str(len(INSTANCE)))
            if "chunked" in fault:
                self.send_header("Transfer-Encoding", "chunked")
                body = b"%x\r\n" % len(INSTANCE) + body
            self.end_headers()
            self.wfile.write(body)

    monkeypatch.setattr(download._download.retry, "sleep", lambda seconds: None)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def name_the_instance(workspace, server, extra="", runs=1):
    workspace.env["no_proxy"] = "127.0.0.1"
    workspace.experiment(f"""
        budget: 50
        runs: {runs}
        algorithms:
          SA: {{name: annealing}}
        problems:
          MS:
            name: maxsat
            url: {server.url}/an instance.cnf.gz?a=1&b=2
            sha256: {SHA256.upper()}
            {extra}
    """)


def test_an_instance_is_downloaded_once(workspace, server):
    name_the_instance(workspace, server)
    workspace.snakemake()
    name_the_instance(workspace, server, runs=2)
    assert workspace.computed() == [1]
    assert server.requests == ["/an%20instance.cnf.gz?a=1&b=2"]
    results = workspace.results()
    assert results.runs.value.tolist() == [2, 2]
    assert results.problems["MS"]["instance_sha256"] == [SHA256]

    next(workspace.folder.glob("downloads/*/*")).write_bytes(b"damaged")
    assert "delete it to download it again" in workspace.snakemake(fails=True)


def test_a_local_copy_serves_instead(workspace, server):
    workspace.write("instances/deep/an_instance.cnf.gz", "the right name, but other bytes")
    (workspace / "instances/deep/copy").write_bytes(INSTANCE)
    name_the_instance(workspace, server)
    assert workspace.computed() == [0]
    name_the_instance(workspace, server, "path: instances/deep/copy")
    assert workspace.computed() == []
    name_the_instance(workspace, server, "path: instances/deep/an_instance.cnf.gz")
    assert f"not {SHA256}" in workspace.snakemake(fails=True)
    assert server.requests == []


@pytest.mark.parametrize(
    ("name", "limit", "cause", "requests"),
    [
        ("short", 99, f"not {SHA256}", 1),  # with no length announced, it is another file
        ("short-announced", 99, f"cut off after {len(INSTANCE) - 1} of {len(INSTANCE)} bytes", 4),
        ("short-chunked", 99, "cut off", 4),
        ("busy", 99, "503", 4),
        ("missing", 99, "404", 1),
        ("large", 9, "exceeds the limit", 1),
    ],
)
def test_a_bad_download_leaves_no_file(server, tmp_path, monkeypatch, name, limit, cause, requests):
    monkeypatch.setattr(download, "MAX_TEXT_BYTES", limit)
    with pytest.raises(ValueError, match=cause):
        download.fetch(f"{server.url}/{name}", tmp_path / SHA256 / name, tmp_path / "none")
    assert not any((tmp_path / SHA256).iterdir())
    assert len(server.requests) == requests


@pytest.mark.parametrize("fault", ["busy", "short-announced", "short-chunked"])
def test_a_temporary_failure_is_retried(server, tmp_path, fault):
    download.fetch(f"{server.url}/{fault}-once", tmp_path / SHA256 / "file", tmp_path / "none")
    assert (tmp_path / SHA256 / "file").read_bytes() == INSTANCE
    assert len(server.requests) == 2
