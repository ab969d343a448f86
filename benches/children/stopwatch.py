"""What every measured process shares: its request, its clock, and its answer."""

import json
import sys
import time
from collections.abc import Callable

request = json.loads(sys.argv[1])


def timed(work: Callable[[], object]) -> tuple[object, float]:
    """Returns what `work` returns, and its seconds. The parent's time limit starts here."""
    print("start", flush=True)
    began = time.perf_counter()
    outcome = work()
    return outcome, time.perf_counter() - began


def answer(**fields: float) -> None:
    print(json.dumps(fields), flush=True)


def resident_megabytes(peak: bool = False) -> float:
    try:
        with open("/proc/self/status") as status:
            fields = dict(line.split(":", 1) for line in status)
        return int(fields["VmHWM" if peak else "VmRSS"].split()[0]) / 2**10
    except FileNotFoundError:
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20  # macOS: bytes


def random_board() -> object:
    import numpy as np

    shape = (request["side"], request["side"])
    return np.random.default_rng(request["seed"]).integers(0, 2, shape, dtype=np.uint8)
