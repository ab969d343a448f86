"""Sweeps: `run` drives them.

`runner`, `pool`, `worker` and `parcel` compute. `description`, `modules` and `reads` find what a
result depends on. `file`, `lines`, `values` and `table` keep the results.
"""

from .run import Failure, SweepError, sweep
from .table import read_sweep

__all__ = ["Failure", "SweepError", "read_sweep", "sweep"]
