"""`lifeleap census`."""

from __future__ import annotations

import json
import sys
import time
from argparse import Namespace

from .._errors import CheckpointError
from .._research.census import NAMES
from .result import CensusResult
from .run import census


def as_text(result: CensusResult) -> str:
    samples = result.samples
    rows = [("count", "apgcode", "name", "soup")]
    for code, count in result.counts.most_common():
        rows.append((f"{count:,}", code, NAMES.get(code, ""), samples[code][0]))
    # A few long codes must not push all the names off the screen.
    digits, codes, names = (min(max(len(row[at]) for row in rows), 28) for at in range(3))
    table = [f"{row[0]:>{digits}}  {row[1]:{codes}}  {row[2]:{names}}  {row[3]}" for row in rows]
    longest = [f"{lifespan:,} generations: {seed}" for seed, lifespan in result.longest.items()]
    unsettled = [f"unsettled at {reason}: {seed}" for seed, reason in result.unsettled.items()]
    parts = [result._summary()], table, longest, unsettled
    return "\n\n".join("\n".join(lines) for lines in parts if lines)


def run_census(options: Namespace) -> bool:
    """Prints the report, and returns whether all the soups were run."""
    began = time.perf_counter()
    result = census(
        range(options.first, options.first + options.soups),
        seed=options.seed,
        rule=options.rule or "B3/S23",
        symmetry=options.symmetry,
        max_generations=options.max_generations,
        max_population=options.max_population,
        timeout=options.timeout,
        progress=False if options.no_progress else None,
        checkpoint=options.checkpoint,
        checkpoint_every=options.checkpoint_every,
    )
    if options.json:
        fields = "rule", "symmetry", "soups", "counts", "samples", "longest", "unsettled"
        facts = {name: getattr(result, name) for name in fields}
        extra = {"seed": next(iter(result.seeds), options.seed)}
        print(json.dumps(extra | facts | {"seconds": round(time.perf_counter() - began, 3)}))
    else:
        print(as_text(result))
    sys.stdout.flush()
    if options.checkpoint and CensusResult.load(options.checkpoint).soups < result.soups:
        raise CheckpointError(f"the checkpoint {options.checkpoint} lacks the last soups")
    return bool(result.soups == options.soups)
