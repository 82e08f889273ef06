"""The guards, tried on a server that each test starts on 127.0.0.1."""

import http.client
import importlib.util
import json
import time
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from slopewise.app.tab import MOST_BYTES
from tests.app.conftest import start, stop

ASK = {"job": "regression", "choices": {}, "without": []}
CELLS = b"a,b\n1,2\n2,4.1\n3,5.9\n4,8.2\n"


def socket_of(served, query=None, **options):
    address = urlsplit(served.address)
    query = address.query if query is None else query
    return connect(f"ws://{address.netloc}/socket?{query}", proxy=None, max_size=None, **options)


def ask(tab, content=None, **message):
    if content:
        tab.send(content)
    tab.send(json.dumps(ASK | message))
    return json.loads(tab.recv(60))


def uploads(served):
    return [path.name for path in served.scratch.glob("slopewise-*/data/*")]


@pytest.mark.parametrize(
    ("query", "headers", "status"),
    [
        (None, {}, 200),
        ("", {}, 403),
        ("token=wrong%C3%A9", {}, 403),
        (None, {"Host": "elsewhere.example"}, 403),
        (None, {"Origin": "http://elsewhere.example"}, 403),
    ],
)
def test_a_request_needs_the_token_the_host_and_the_origin(served, query, headers, status):
    address = urlsplit(served.address)
    assert address.hostname == "127.0.0.1"
    connection = http.client.HTTPConnection(address.netloc)
    connection.request("GET", f"/?{address.query if query is None else query}", headers=headers)
    assert connection.getresponse().status == status
    connection.close()


@pytest.mark.parametrize("options", [{"query": ""}, {"origin": "http://elsewhere.example"}])
def test_so_does_a_socket(served, options):
    with pytest.raises(InvalidStatus, match="403"), socket_of(served, **options):
        pass


def test_nothing_from_the_browser_is_a_path(served, tmp_path):
    (secret := tmp_path / "secret.csv").write_bytes(CELLS)
    with socket_of(served) as tab:
        assert "no such example" in ask(tab, example=str(secret))["refusal"]
        assert "data" not in ask(tab, choices={"path": str(secret), "data": str(secret)})
        reply = ask(tab, CELLS.replace(b"a,b", b"c,d"), upload=f"../{secret}")
        assert [name for name, *_ in reply["data"]["columns"]] == ["c", "d"]
        assert "/" not in reply["file"]
    assert secret.read_bytes() == CELLS


def test_tabs_share_nothing_and_leave_nothing(served):
    with socket_of(served) as first, socket_of(served) as second:
        assert "result" in ask(first, CELLS, upload="mine.csv")
        assert ask(second)["file"] == ""
        assert "upload.csv" in uploads(served)
    for _ in range(100):
        time.sleep(0.05 * bool(uploads(served)))
    assert uploads(served) == []


def test_an_upload_past_the_limit_is_cut_off(served):
    with pytest.raises(ConnectionClosed), socket_of(served, compression=None) as tab:
        ask(tab, bytes(MOST_BYTES + 1), upload="large.csv")


def test_the_file_named_at_the_start_is_read_and_stopping_deletes_uploads(tmp_path):
    served = start(tmp_path, "example:cars")
    with socket_of(served) as tab:
        assert "dist = -17.5791 + 3.93241 speed" in ask(tab)["result"]["answer"]
        ask(tab, CELLS, upload="mine.csv")
        stop(served)
    assert uploads(served) == []


def test_a_busy_port_and_a_missing_extra_get_one_line(served, run, monkeypatch):
    port = urlsplit(served.address).port
    (line,) = run("app", "--port", port, "--no-browser").stderr.splitlines()
    assert f"Port {port} cannot be used" in line
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    (line,) = run("app").stderr.splitlines()
    assert ".[app]" in line
