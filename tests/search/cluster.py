"""A real Dask cluster on loopback, for tests and for `bench/cluster.py`."""

import json
import socket
import socketserver
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress

_LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


class LoopbackCluster:
    def __init__(self, folder):
        self._folder, self._workers = folder, []

    def __enter__(self):
        from distributed import Client

        file = self._folder / "scheduler.json"
        self._scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", file)
        try:
            self._await(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
            self.address = json.loads(file.read_text())["address"]
            self._client = Client(self.address, set_as_default=False)
        except BaseException:
            self._scheduler.kill()
            raise
        return self

    def __exit__(self, *error):
        self._client.close()
        for process in (*self._workers, self._scheduler):
            process.kill()
            process.wait()

    def staff(self, count):
        """Start or kill one-thread workers until there are `count`."""
        while len(self._workers) > count:
            self.kill_worker()
        while len(self._workers) < count:
            self.add_worker()

    def add_worker(self, preload=None):
        options = ["--nthreads", "1", "--no-nanny", "--local-directory", self._folder]
        options += ["--preload", preload] * bool(preload)
        self._workers.append(self._start("worker", self.address, *options))
        self._await(self._all_present)

    def kill_worker(self):
        process = self._workers.pop()
        process.kill()
        process.wait()
        self._await(self._all_present)

    def stop_scheduler(self):
        self._scheduler.terminate()

    def _all_present(self):
        return len(self._client.nthreads()) == len(self._workers)

    def _start(self, *args):
        command = [sys.executable, "-m", "dask", *map(str, args), *_LOOPBACK]
        with (self._folder / "dask.log").open("a") as log:
            return subprocess.Popen(command, stdout=log, stderr=log)

    def _await(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline, (self._folder / "dask.log").read_text()
            time.sleep(0.1)


@contextmanager
def slow_relay(address, delay):
    """Another address for a scheduler on loopback, whose answers take `delay` seconds to arrive."""
    port = int(address.rpartition(":")[2])

    def pump(source, sink, delay):
        with suppress(OSError):
            while source.recv(1, socket.MSG_PEEK):
                time.sleep(delay)
                sink.sendall(source.recv(2**24))
            sink.shutdown(socket.SHUT_WR)

    class Connection(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", port)) as far:
                threading.Thread(target=pump, args=(self.request, far, 0), daemon=True).start()
                pump(far, self.request, delay)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Connection) as relay:
        relay.daemon_threads = True
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        try:
            yield f"tcp://127.0.0.1:{relay.server_address[1]}"
        finally:
            relay.shutdown()
