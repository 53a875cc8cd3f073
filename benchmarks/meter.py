"""Wall time, CPU time and peak memory of a command and everything that it starts."""

import contextlib
import os
import platform
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

SAMPLE_SECONDS = 0.5


@dataclass(frozen=True)
class Cost:
    wall: float = 0
    cpu: float = 0
    megabytes: float = 0

    def __add__(self, other: "Cost") -> "Cost":
        memory = max(self.megabytes, other.megabytes)
        return Cost(self.wall + other.wall, self.cpu + other.cpu, memory)

    def times(self, factor: float) -> "Cost":
        return Cost(self.wall * factor, self.cpu * factor, self.megabytes)

    def __str__(self) -> str:
        return f"{self.wall:8.1f} s wall {self.cpu:8.1f} s CPU {self.megabytes:6.0f} MB"


def _children_cpu() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _memory(root: psutil.Process) -> int:
    """Proportional set sizes, so that pages shared after a fork are counted once."""
    total = 0
    with contextlib.suppress(psutil.Error):
        for process in (root, *root.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                info = process.memory_full_info()
                total += getattr(info, "pss", info.rss)
    return total


def measure(*command: object, cwd: Path | None = None) -> Cost:
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    cpu, start, peak = _children_cpu(), time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(
            list(map(str, command)),
            cwd=cwd,
            env=os.environ | {"PATH": path},
            stdout=log,
            stderr=log,
        )
        watched = psutil.Process(process.pid)
        while process.returncode is None:
            peak = max(peak, _memory(watched))
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(SAMPLE_SECONDS)
        if process.returncode:
            log.seek(0)
            raise SystemExit(f"{command} failed:\n{log.read()[-3000:]}")
    return Cost(time.perf_counter() - start, _children_cpu() - cpu, peak / 2**20)


def hardware() -> str:
    import torch

    return (
        f"{os.cpu_count()} cores ({platform.machine()}), {platform.system()}, "
        f"Python {platform.python_version()}, torch {torch.__version__}"
    )
