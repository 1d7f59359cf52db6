"""Starts a server for a test or a benchmark, and talks to it with little work of its own."""

import http.client
import json
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Server:
    process: subprocess.Popen[bytes]
    port: int
    log: Path

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @contextmanager
    def connect(self) -> Iterator[http.client.HTTPConnection]:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=900)
        try:
            yield connection
        finally:
            connection.close()

    def is_ready(self) -> bool:
        with self.connect() as connection:
            try:
                connection.request("GET", "/health")
                return connection.getresponse().status == 200
            except ConnectionError:
                return False

    @contextmanager
    def post(self, path: str, body: Json | str) -> Iterator[http.client.HTTPResponse]:
        with self.connect() as connection:
            connection.request("POST", path, body if isinstance(body, str) else json.dumps(body))
            with connection.getresponse() as response:
                yield response

    def ask(self, path: str, body: Json) -> Any:
        with self.post(path, body) as response:
            return json.load(accepted(response))

    def metrics(self) -> str:
        with self.connect() as connection:
            connection.request("GET", "/metrics")
            return connection.getresponse().read().decode()

    def metric(self, name: str) -> float:
        """The sum over all labels."""
        lines = self.metrics().splitlines()
        return sum(float(line.rsplit(" ", 1)[1]) for line in lines if line.startswith(name + "{"))


def accepted(response: http.client.HTTPResponse) -> http.client.HTTPResponse:
    if response.status != 200:
        raise RuntimeError(f"The server answered {response.status}: {response.read().decode()}")
    return response


def events(response: http.client.HTTPResponse) -> Iterator[Json]:
    for line in accepted(response):
        if line.startswith(b"data: {"):
            yield json.loads(line[len("data: ") :])


@contextmanager
def serving(*command: str | Path | int) -> Iterator[Server]:
    """Adds --port to the command, and waits until /health answers."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.NamedTemporaryFile() as log:
        words = [str(word) for word in (*command, "--port", port)]
        server = Server(subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=log, stderr=log), port, Path(log.name))
        try:
            deadline = time.monotonic() + 600
            while not server.is_ready():
                if server.process.poll() is not None or time.monotonic() > deadline:
                    # A log may quote a token that is half a character.
                    said = server.log.read_text(errors="replace")[-2000:]
                    raise RuntimeError(f"{' '.join(words)} did not start:\n{said}")
                time.sleep(0.1)
            yield server
        finally:
            server.process.terminate()
            try:
                server.process.wait(60)
            finally:
                server.process.kill()
