"""A class of 30 guests on the demo, over loopback: the time to answer a selection, and the server's
memory."""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import numpy as np
import psutil

from benchmarks.measuring import Row

GUESTS = 30
TARGET_MS = 300
# Brisk browsing: each guest chooses a new face this often, at random moments.
PAUSE_SECONDS = 2.0
SELECTIONS = 15
REQUESTS = 10_000
# Allocators hold on to freed pages, so "flat" needs some room.
MOST_GROWTH = 0.05
PEOPLE = 622


class Guest:
    """One browser's connection. It counts its requests, and any failure stops the benchmark."""

    def __init__(self, link: str, seed: int) -> None:
        url = urlsplit(link)
        self.random, self.requests = random.Random(seed), 0
        self._connection, self._token = HTTPConnection(url.netloc, timeout=120), url.query

    def get(self, path: str, **query: object) -> None:
        self._connection.request(
            "GET", f"{path}?{self._token}&{urlencode(query)}", headers={"Accept-Encoding": "gzip"}
        )
        answer = self._connection.getresponse()
        body = answer.read()
        if answer.status != 200:
            raise RuntimeError(f"{path}: {answer.status} {body[:200]!r}")
        self.requests += 1

    def arrive(self) -> None:
        for path in ("/", "/_dash-layout", "/api/template", "/api/atlas", "/api/verdict"):
            self.get(path)
        for number in (1, 2):
            self.get("/api/component", number=number)
        self._connection.close()

    def select(self) -> float:
        """Seconds until both the face and its measurements have arrived."""
        pick, start = f"subject:S{self.random.randint(1, PEOPLE):03}", time.perf_counter()
        self.get("/api/face", pick=pick)
        self.get("/api/notes", pick=pick)
        return time.perf_counter() - start

    def browse(self) -> list[float]:
        seconds = []
        for _ in range(SELECTIONS):
            time.sleep(self.random.uniform(0, 2 * PAUSE_SECONDS))
            seconds.append(self.select())
            self.get("/api/teach/live")
        self._connection.close()
        return seconds

    def hurry(self, requests: int) -> None:
        """Faces, points between them and other numbers of clusters, with no pause."""
        goal = self.requests + requests
        while self.requests < goal:
            self.select()
            self.get("/api/face", pick=f"point:1,2,{self.random.random()},0", k=self.random.randint(2, 5))
            self.get("/api/teach/live")
        self._connection.close()


@contextmanager
def serving() -> Iterator[tuple[psutil.Process, str]]:
    """The server's process and its link for guests."""
    options = ["--no-browser", "--port", "0", "--share", "--share-address", "127.0.0.1"]
    with (
        tempfile.TemporaryDirectory() as home,
        subprocess.Popen(
            [sys.executable, "-m", "dashboard", "serve", *options],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            env=os.environ | {"FACEATLAS_HOME": home},
        ) as process,
    ):
        try:
            assert process.stdout is not None
            _, link = (process.stdout.readline().strip() for _ in range(2))
            yield psutil.Process(process.pid), link
        finally:
            process.terminate()


def run() -> Iterator[Row]:
    with serving() as (server, link), ThreadPoolExecutor(GUESTS) as pool:
        guests = [Guest(link, seed) for seed in range(GUESTS)]
        list(pool.map(Guest.arrive, guests))
        used = sum(server.cpu_times()[:2])
        times = 1000 * np.concatenate(list(pool.map(Guest.browse, guests)))
        used = 1000 * (sum(server.cpu_times()[:2]) - used) / len(times)
        together = 1000 * np.array(list(pool.map(Guest.select, guests)))
        memory = []
        for requests in (REQUESTS // 5, REQUESTS // 2, REQUESTS // 2):
            list(pool.map(Guest.hurry, guests, [-(-requests // GUESTS)] * GUESTS))
            memory.append(server.memory_info().rss / 2**20)
    median, slow = np.percentile(times, [50, 95])
    ours = f"95th percentile {slow:.0f} ms, median {median:.0f} ms; {used:.0f} ms of CPU each; no error"
    yield Row(
        f"A selection, among {GUESTS} guests browsing", ours, target=f"{TARGET_MS} ms", met=slow < TARGET_MS
    )
    yield Row("All of them selecting at one instant", f"95th percentile {np.percentile(together, 95):.0f} ms")
    yield Row(
        f"Memory when warm, halfway and after {REQUESTS:,} requests",
        ", ".join(f"{each:.0f} MB" for each in memory),
        target=f"within {MOST_GROWTH:.0%}",
        met=memory[-1] <= memory[0] * (1 + MOST_GROWTH),
    )
