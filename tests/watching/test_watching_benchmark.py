"""The harness of `benches/watching.py`, on a row that takes no time."""

import re
import subprocess
import sys
from pathlib import Path

WITH_TINY_ROWS = """
import sys, watching
from rows import Row, large, soup
watching.ROWS[:] = [Row("tiny", soup(16), 40, ()), Row("absent", large("nothing.mc"), 8, ())]
watching.SAMPLES = 4
sys.exit(watching.main())
"""


def test_every_job_agrees_with_advance_and_gets_a_ratio():
    benches = Path(__file__).parents[2] / "benches"
    command = [sys.executable, "-c", WITH_TINY_ROWS]
    done = subprocess.run(command, cwd=benches, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"\| tiny \| 40 \| \S+( \| \S+x){7} \|$", done.stdout)
    assert "absent is skipped" in done.stderr
