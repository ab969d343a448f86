"""The census of many soups."""

from .result import CensusResult
from .run import census

__all__ = ["CensusResult", "census"]
