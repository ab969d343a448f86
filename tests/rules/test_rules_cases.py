"""Small files in the rarer rules and spellings, with Golly's results."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import large_tables
import lifeleap as ll
from viewer_page import Page

CASES = json.loads((Path(__file__).parents[1] / "data/more-rule-cases.json").read_text())
RUN = [case for case in CASES if "error" not in case]


def name(case):
    return case["name"]


def load(case, folder):
    for file, text in {"start.rle": case["text"], **case.get("files", {})}.items():
        (folder / file).write_text(text)
    return ll.load(folder / "start.rle")


@pytest.mark.parametrize("case", RUN, ids=name)
def test_known_answers(case, tmp_path):
    start = load(case, tmp_path)
    end = start.advance(case["generations"])
    assert end.population == case["population"]
    if "result" in case:
        np.testing.assert_array_equal(
            end.to_array(), ll.Pattern(case["result"], rule=end.rule).to_array()
        )
    ll.check(start, case["generations"])


@pytest.mark.parametrize("case", RUN, ids=name)
def test_each_is_stored_and_drawn(case, tmp_path):
    start = load(case, tmp_path)
    end = start.advance(2)
    assert pickle.loads(pickle.dumps(end)) == end
    assert pickle.loads(pickle.dumps(end.rule)) == end.rule
    for pattern, files in [
        (end, ["p.rle", "p.mc"]),
        (start.crop((0, 0, 0, 0)), ["p.lif", "p.cells"]),
    ]:
        for file in files:
            pattern.save(tmp_path / file)
            assert ll.load(tmp_path / file) == pattern
    assert len(end.to_image().getcolors(10**6)) > 1
    if end.rule.source is None:
        assert ll.Rule(str(end.rule)) == end.rule


LARGE = {
    "name": "large",
    "text": f"x = 3, y = 1, rule = TintedTrail\n3C!\n{large_tables.tinted_trail()}",
}


@pytest.mark.parametrize("case", [*RUN, LARGE], ids=name)
def test_each_plays_in_the_viewer(case, tmp_path):
    start = load(case, tmp_path)
    page = Page(start)
    assert page.do(["go", "3"]) == start.advance(3)
    assert page.inked().any()


@pytest.mark.parametrize("case", [case for case in CASES if "error" in case], ids=name)
def test_a_refusal_names_its_cause(case, tmp_path):
    with pytest.raises(ll.RuleError, match=case["error"]) as caught:
        load(case, tmp_path)
    assert "Did you mean" not in str(caught.value)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("MS,D0;8;4;3;2;5;9;7;1;6;10;11;12;13;14;15", "BBM-Margolus-emulated"),
        ("B456/S12XLV", "triangular"),
        ("12/34/3LE", "triangular"),
        ("B3/S23|B36/S23", "alternating"),
        ("3D4,5/5", "3D"),
        ("3D5..7/6F", "3D"),
        ("2PCA4,0,2,4,3,8,10,6,14,1,9,5,7,12,11,13,15", "partitioned"),
    ],
)
def test_a_kind_of_rule_that_is_not_run_is_named(text, kind):
    with pytest.raises(ll.RuleError, match=f"does not run .* which is .*{kind}"):
        ll.Pattern(f"x = 1, y = 1, rule = {text}\no!")
