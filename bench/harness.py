"""Times the contenders of one row, interleaved, and checks that they agree."""

import ctypes
import gc
import re
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROUNDS = 3
SHORTEST_TIMING = 0.03  # quicker calls are repeated until they take this long
IDLE = 0.15  # lets a peer's spinning threads go to sleep before the next contender starts


class Skip(Exception):
    """A contender or a row cannot run here."""


@dataclass
class Timed:
    """A result that brings its own time, from a program whose start-up should not count."""

    result: Any
    seconds: float


@dataclass
class Job:
    ours: Callable[[], Any]
    peers: dict[str, Callable[[], Any]]
    agree: Callable[[Any, Any], bool]
    note: Callable[[Any], str] = lambda result: ""


@dataclass
class Row:
    name: str
    build: Callable[[], Job]
    target: float | None = 2
    megabytes: float | None = None


@dataclass
class Outcome:
    seconds: float
    megabytes: float
    note: str
    peers: dict[str, float] = field(default_factory=dict)
    peer_megabytes: dict[str, float] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)
    disagree: list[str] = field(default_factory=list)


def timed(call: Callable[[], Any], repeat_quick: bool = True) -> Timed:
    time.sleep(IDLE)
    count, start = 0, time.perf_counter()
    while count == 0 or (repeat_quick and time.perf_counter() - start < SHORTEST_TIMING):
        result = None
        result = call()
        count += 1
    seconds = (time.perf_counter() - start) / count
    return result if isinstance(result, Timed) else Timed(result, seconds)


def with_peak_memory(call: Callable[[], Any]) -> tuple[Timed, float]:
    """One timed call, and the megabytes by which the process grew at most (Linux only)."""
    status = Path("/proc/self/status")
    if not status.exists():
        return timed(call, False), float("nan")

    def read(key: str) -> int:
        return int(re.findall(rf"{key}:\s*(\d+)", status.read_text())[0])

    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = read("VmRSS")
    result = timed(call, False)
    return result, (read("VmHWM") - before) * 1024 / 1e6


def measure(job: Job, with_peers: bool, patience: float) -> Outcome:
    """Best of three after a warm-up. A peer slower than `patience` seconds runs only once."""
    ours, megabytes = with_peak_memory(job.ours)
    outcome = Outcome(float("inf"), megabytes, job.note(ours.result))
    for name, call in job.peers.items() if with_peers else ():
        modules = len(sys.modules)
        try:
            first, outcome.peer_megabytes[name] = with_peak_memory(call)
        except (ImportError, Skip):
            outcome.skipped.append(name)
            continue
        if len(sys.modules) > modules and first.seconds >= patience:
            first = timed(call)  # its imports must not count
        if job.agree(ours.result, first.result):
            outcome.peers[name] = first.seconds
        else:
            outcome.disagree.append(name)
    ours = first = None
    for _ in range(ROUNDS):
        outcome.seconds = min(outcome.seconds, timed(job.ours).seconds)
        for name, best in outcome.peers.items():
            if best < patience:
                outcome.peers[name] = min(best, timed(job.peers[name]).seconds)
    return outcome
