"""`read_sweep`: a results file as a table."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from .._arguments import check_type, missing_extra
from .lines import Lines
from .values import is_plain, named_parts

if TYPE_CHECKING:
    from pandas import DataFrame, Series


def read_sweep(path: str | os.PathLike[str]) -> DataFrame:
    """A sweep's results file as a pandas table, with a row for each finished input.

    The columns `input` and `result` hold the exact values. Those with named parts, such as dicts
    and what `classify` returns, also have a column for each part, such as `result.period`.

    The function is not needed, and the sweep may still be running.
    """
    check_type(path, str | os.PathLike, "read_sweep needs a path")
    try:
        import pandas
    except ImportError as error:
        raise missing_extra("read_sweep", "pandas") from error

    lines, rows = Lines(os.path.expanduser(path)), []
    for number, record in lines:
        given = lines.value(number, record["input"], record.get("exact_input"), lenient=True)
        result = lines.value(number, record["result"], record["exact"], lenient=True)
        rows.append((record["index"], given, result))
    rows.sort(key=lambda row: row[0])

    columns = {}
    for name, values in ("input", [row[1] for row in rows]), ("result", [row[2] for row in rows]):
        columns[name] = column_of(values)
        parts = [named_parts(value) or {} for value in values]
        for part in dict.fromkeys(key for each in parts for key in each if isinstance(key, str)):
            columns[f"{name}.{part}"] = column_of([each.get(part) for each in parts])
    return pandas.DataFrame(columns)


def column_of(values: list[Any]) -> Series[Any]:
    """Left to itself, pandas would round ints to floats beside a None, a float or a huge int."""
    import numpy
    import pandas

    kinds = set(map(type, values))
    if kinds == {float} or (len(kinds) == 1 and all(map(is_plain, values))):
        return pandas.Series(values)
    if kinds == {int, type(None)} and all(map(is_plain, values)):
        return pandas.Series(values, dtype="Int64")
    return pandas.Series(numpy.fromiter(values, dtype=object, count=len(values)), dtype=object)
