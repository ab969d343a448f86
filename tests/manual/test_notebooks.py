"""Every notebook in docs/notebooks and examples runs, and is fit to be read where it lies."""

import re
from pathlib import Path

import nbclient
import nbformat
import pytest

from golly import RULES, needs_golly

ROOT = Path(__file__).parents[2]
EXAMPLES = sorted(ROOT.glob("examples/*.ipynb"))
NOTEBOOKS = [*sorted(ROOT.glob("docs/notebooks/*.ipynb")), *EXAMPLES]
# The loops' rule tables come with Golly.
CASES = [pytest.param(p, marks=[needs_golly] if p.stem == "loops" else []) for p in NOTEBOOKS]
each_notebook = pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)


def test_there_are_notebooks():
    assert len(NOTEBOOKS) > len(EXAMPLES) >= 3


@pytest.mark.slow
@each_notebook
def test_it_runs(path, tmp_path, monkeypatch):
    # Gemini is not ours to ship. A glider is also itself, moved, after a cycle.
    (tmp_path / "glider.rle").write_text("bo$2bo$3o!\n")
    monkeypatch.setenv("GEMINI_FILE", "glider.rle")
    monkeypatch.setenv("GEMINI_PERIOD", "4000")
    monkeypatch.setenv("EVOLOOP_GENERATIONS", "6000")
    monkeypatch.setenv("CENSUS_SOUPS", "5000")
    monkeypatch.setenv("LIFELEAP_RULE_PATH", str(RULES))
    notebook = nbformat.read(path, as_version=4)
    nbclient.execute(notebook, cwd=str(tmp_path), timeout=600)


@each_notebook
def test_it_is_valid_small_and_free_of_local_paths(path):
    nbformat.validate(nbformat.read(path, as_version=4))
    assert path.stat().st_size < 400_000
    assert not re.search(r"[\"' ]/(tmp|home|root|Users|work)/", path.read_text(encoding="utf-8"))
