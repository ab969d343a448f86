"""Sweeps: `run` drives them, `pool` and `worker` compute, and the rest keep the results."""

from .run import Failure, SweepError, sweep
from .table import read_sweep

__all__ = ["Failure", "SweepError", "read_sweep", "sweep"]
