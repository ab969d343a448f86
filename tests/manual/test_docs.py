"""The `>>>` examples in the README and in docs/ give the output that they show."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PAGES_WITH_EXAMPLES = [page for page in PAGES if ">>>" in page.read_text(encoding="utf-8")]

# Each page has its own process, since examples call `configure`. Blanking the fences keeps them
# out of the expected output, and keeps the line numbers.
RUN_PAGE = """
    import doctest, os, pathlib, re, sys
    import numpy as np

    os.environ["MPLBACKEND"] = "agg"
    page = pathlib.Path(sys.argv[1])
    text = re.sub(r"(?m)^ *```.*$", "", page.read_text(encoding="utf-8"))
    names = {"ll": ll, "np": np, "__name__": "__main__"}
    test = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    sys.exit(runner.run(test, out=sys.stderr.write).failed > 0)
"""


@pytest.mark.parametrize("page", PAGES_WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples(page, run_python):
    run_python(RUN_PAGE, page)


def test_a_wrong_example_is_caught(run_python, tmp_path):
    page = tmp_path / "wrong.md"
    page.write_text("```pycon\n>>> 1 + 1\n3\n```\n")
    with pytest.raises(AssertionError, match="Failed example"):
        run_python(RUN_PAGE, page)


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)$", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for name, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors_of(target), f"{name}#{anchor}"
