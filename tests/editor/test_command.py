"""`gpusearch edit`, in a process of its own."""

import json
import os
import signal
import socket
import subprocess
from contextlib import contextmanager
from urllib.request import ProxyHandler, build_opener

import pytest

from gpusearch.editor.given import Given, read_games
from gpusearch.editor.server import listen
from tests.editor.driver import PERFECT
from tests.support import command_line, invoke

fetch = build_opener(ProxyHandler({})).open


@contextmanager
def running(*args, **options):
    command = command_line("edit", *args)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def test_it_prints_its_address_and_stops_on_ctrl_c_during_a_search():
    with running("--no-browser", "--board", "18x20", "--threads", 1) as process:
        url = process.stdout.readline().strip()
        rules = json.load(fetch(f"{url}api/open"))["table"]["rules"]
        with fetch(
            f"{url}api/complete", json.dumps({"rules": rules, "moves": []}).encode()
        ) as reports:
            assert "outcome" not in json.loads(reports.readline())
            process.send_signal(signal.SIGINT)
            output, errors = process.communicate(timeout=60)
    assert (process.returncode, output, errors.count("\n")) == (130, "", 1)


def test_it_opens_the_browser_on_a_puzzle(tmp_path):
    (start := tmp_path / "start.txt").write_text("B.....\n" + "......\n" * 5)
    options = ("--colours", 1, "--pieces", "P,O", "--time", "5m", "--json")
    with running(start, *options, env=os.environ | {"BROWSER": "echo"}) as process:
        url = json.loads(process.stdout.readline())["url"]
        assert process.stdout.readline().strip() == url
        opened = json.load(fetch(f"{url}api/open"))
    assert opened["table"]["hands"] == [["1", "O", "P"]]
    assert (opened["seconds"], opened["file"]) == (300, {"name": "start.txt", "games": 1})


def test_it_listens_on_loopback_alone():
    with listen(Given(read_games(None, {}))) as server:
        assert server.socket.getsockname()[0] == "127.0.0.1"


def test_a_port_in_use_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = invoke("edit", "--no-browser", "--port", taken.getsockname()[1], expect=1)
    assert "Choose another --port" in result.stderr


@pytest.mark.parametrize(
    ("args", "reason"),
    [
        (["absent.txt"], "Cannot read absent.txt"),
        ([PERFECT, "--start", PERFECT], "Give one of them"),
        (["--variant", "duo", "--family", "C4"], "C4"),
        (["--port", "70000"], "65,535"),
    ],
)
def test_bad_usage_is_refused_before_it_listens(args, reason):
    assert reason in invoke("edit", "--no-browser", *args, expect=2).stderr
