"""What every measured process shares: its request, its clock, and its answer."""

import json
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path

request = json.loads(sys.argv[1])


def timed(work: Callable[[], int]) -> dict[str, float | None]:
    """The fields of a `Result`. The parent's time limit holds from "start" to "stop"."""
    print("start", flush=True)
    began = time.perf_counter()
    answer = work()
    seconds = time.perf_counter() - began
    print("stop", flush=True)
    return {"seconds": seconds, "answer": answer, "megabytes": peak_megabytes()}


def peak_megabytes() -> float | None:
    # `getrusage` would count the parent, as it was before `exec`.
    status = Path("/proc/self/status")
    return (
        int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1]) / 1024 if status.exists() else None
    )
