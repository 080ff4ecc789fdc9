"""Runs one command through one interface, and takes the best of several runs."""

import functools
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass, replace

from .cases import Case, Peer
from .frames import ROOT, SCENES, SHOT_LENGTH, Frames

MOST_RUNS = 9
PATIENCE_SECONDS = 0.6  # no further run starts after this, once there are two
LONGEST_REPEATED_SECONDS = 3


@dataclass(frozen=True)
class Setting:
    interface: str = "file"  # file: zip to zip; pipe: uncompressed streams; sequence: zip files to zip files
    size: tuple[int, int] = (1920, 1080)
    radius: float = 64  # the largest, in pixels at 1080p
    threads: int = len(os.sched_getaffinity(0))
    instruction_set: str = ""


@dataclass(frozen=True, order=True)
class Timing:
    seconds: float
    processor_seconds: float
    megabytes: float


@functools.cache
def instruction_sets() -> list[str]:
    def works(name: str) -> bool:
        command = ["exrprobe", "--quiet", str(SCENES.parent / "sample.exr")]
        return not subprocess.run(command, env={**os.environ, "POSTLENS_SIMD": name}, capture_output=True).returncode

    return [name for name in ("baseline", "avx2", "avx512") if works(name)]


def run_once(stages: list[list[str]], environment: dict[str, str]) -> Timing:
    """Pipes each stage into the next. Memory is the sum of their peaks."""
    start = time.perf_counter()
    running: list[subprocess.Popen[bytes]] = []
    with tempfile.TemporaryFile("w+") as said:
        for stage in stages:
            source = running[-1].stdout if running else None
            output = subprocess.DEVNULL if stage is stages[-1] else subprocess.PIPE
            running.append(subprocess.Popen(stage, stdin=source, stdout=output, stderr=said, env=environment))
            if source:
                source.close()
        usages = []
        for stage, process in zip(stages, running, strict=True):
            _, process.returncode, usage = os.wait4(process.pid, 0)
            usages += [usage] * (stage[0] != "cat")
        seconds = time.perf_counter() - start
        if any(process.returncode for process in running):
            said.seek(0)
            raise SystemExit(f"failed: {' | '.join(map(shlex.join, stages))}\n{said.read()}")
    processor_seconds = sum(usage.ru_utime + usage.ru_stime for usage in usages)
    return Timing(seconds, processor_seconds, sum(usage.ru_maxrss for usage in usages) / 1024)


def best_of(stages: list[list[str]], environment: dict[str, str]) -> Timing:
    runs = [run_once(stages, environment)]
    while len(runs) < MOST_RUNS and sum(run.seconds for run in runs) < (
        PATIENCE_SECONDS if runs[1:] else LONGEST_REPEATED_SECONDS
    ):
        runs.append(run_once(stages, environment))
    return min(runs)


@functools.cache
def time_case(frames: Frames, case: Case, setting: Setting) -> Timing:
    piped = setting.interface == "pipe"
    name, count = ("1", 1) if setting.interface == "file" else ("#", SHOT_LENGTH)
    stages = [stage.split() for stage in case.command.split("|")]
    first, last, other = stages[0], stages[-1], ""
    if case.source:
        shot = frames.shot(case.source, setting.size, setting.radius, "none" if piped else "zip")
        if piped:
            stages.insert(0, ["cat", *map(str, sorted(shot.glob("*.exr")))])
        inputs = ["-" if piped else str(shot / f"{name}.exr")]
    else:
        inputs = ["--frames", f"1-{count}"]
    first[1:1] = inputs
    if "{other}" in case.extra:
        other = str(frames.shot("other", setting.size, 0) / f"{name}.exr")
    values = {"other": other, "root": ROOT, "size": "{}x{}".format(*setting.size)}
    last += [word.format(**values) for word in case.extra.split()]
    if case.output:
        last += ["-o", "-" if piped else str(frames.folder / "out" / f"{name}.{case.output}")]
    if piped:
        stages.append(["cat"])
    environment = {**os.environ, "OMP_NUM_THREADS": str(setting.threads), "POSTLENS_SIMD": setting.instruction_set}
    best = best_of(stages, environment)
    return replace(best, seconds=best.seconds / count, processor_seconds=best.processor_seconds / count)


def time_floor(frames: Frames, case: Case, setting: Setting) -> float:
    """Decoding the case's inputs, and writing them again if it writes frames like them."""
    if not case.source:
        return 0
    writes = case.output == "exr" and case.source != "sky" and not (case.source == "deep" and "|" in case.command)
    copy = Case("exrprobe --quiet", case.source, output="exr" if writes else "")
    return time_case(frames, copy, setting).seconds * (2 if "{other}" in case.extra else 1)


@functools.cache
def time_command(peer: Peer, command: tuple[str, ...]) -> float:
    if not peer.reports:
        return best_of([list(command)], dict(os.environ)).seconds
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return float(re.findall(peer.reports, printed)[0]) / 1e3


def time_peer(frames: Frames, case: Case) -> float:
    """0 when the case has no peer, or the peer is not installed."""
    if not case.peer or not shutil.which(case.peer.program):
        return 0
    base = Setting()
    values = {
        "input": frames.shot(case.source, base.size, base.radius) / "1.exr",
        "other": frames.shot("other", base.size, base.radius) / "1.exr",
        "output": frames.folder / f"peer.{case.output}",
        "root": ROOT,
    }
    return time_command(case.peer, tuple(word.format(**values) for word in shlex.split(case.peer.command)))


@functools.cache
def has_ocio() -> bool:
    command = ["tonemap", "--ocio", str(ROOT / "tests/ocio/aces.ocio"), str(ROOT / "data/sample.exr")]
    return not subprocess.run(command, capture_output=True).returncode
