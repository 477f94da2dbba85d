"""Time a worker and read its peak memory from Linux's /proc, under a cap on each."""

import json
import re
import select
import socket
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.speed.workers import Serve, worker

SETUP_SECONDS = 60
REPEAT_SECONDS = 0.1  # a job is repeated for about this long,
MIN_REPEATS = 2  # and at least this many times,
SLOW_SECONDS = 3  # unless its first run took so long that its first use of memory hardly counts

OVER_TIME, OVER_MEMORY, SKIPPED, FAILED = "> cap", "> memory", "skipped", "failed"
UNSUPPORTED = ""


@dataclass(frozen=True)
class Caps:
    seconds: float
    megabytes: float


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    answer: list[list[float]] = field(repr=False)


Result = Timing | str  # or the reason why there is no timing


class Stopped(Exception):
    """The worker gave no reply, for the reason given."""


def measure(serve: Serve, caps: Caps) -> Result:
    """Give the best time of several runs, and the first run's peak memory above its start."""
    with worker(serve) as (pid, channel):
        try:
            if _reply(pid, channel, SETUP_SECONDS, caps.megabytes).get("unsupported"):
                return UNSUPPORTED
            Path(f"/proc/{pid}/clear_refs").write_text("5")  # resets the peak
            baseline = _megabytes(pid, "VmRSS")

            def run(repeats: int) -> Any:
                channel.sendall(b"%d\n" % repeats)
                return _reply(pid, channel, caps.seconds * repeats, baseline + caps.megabytes)

            first = run(1)
            seconds, peak = first["seconds"], _megabytes(pid, "VmHWM")
            if seconds < SLOW_SECONDS:
                repeats = max(MIN_REPEATS, int(REPEAT_SECONDS / seconds))
                seconds = min(seconds, run(repeats)["seconds"])
        except Stopped as reason:
            return str(reason)
    return Timing(seconds, max(peak - baseline, 0), first["answer"])


def _reply(pid: int, channel: socket.socket, seconds: float, megabytes: float) -> Any:
    deadline = time.monotonic() + seconds
    while not select.select([channel], [], [], 0.05)[0]:
        if time.monotonic() > deadline:
            raise Stopped(OVER_TIME)
        if _megabytes(pid, "VmRSS") > megabytes:
            raise Stopped(OVER_MEMORY)
    with channel.makefile() as lines:
        if line := lines.readline():
            return json.loads(line)
    raise Stopped(FAILED)


def _megabytes(pid: int, name: str) -> float:
    """Read a resident size, which counts what C and Rust allocate too. A dead process has none."""
    found = re.search(rf"{name}:\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) * 1024 / 1e6 if found else 0
