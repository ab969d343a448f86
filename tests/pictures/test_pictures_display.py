"""`repr`, and what a notebook shows."""

import base64
import io
import sys
from html.parser import HTMLParser

import pytest
from IPython.core.formatters import DisplayFormatter
from PIL import Image

import lifeleap as ll
from lifeleap._display import plain_number, pretty_number


class Page(HTMLParser):
    def __init__(self, subject):
        super().__init__()
        self.tags, self.text = [], ""
        self.bundle = DisplayFormatter().format(subject)[0]
        self.feed(self.bundle["text/html"])

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, text):
        self.text += text


@pytest.mark.parametrize(
    ("number", "plain", "pretty"),
    [
        (0, "0", "0"),
        (-1234567, "-1234567", "-1,234,567"),
        (10**15 - 1, "999999999999999", "999,999,999,999,999"),
        (10**15, "1e15", "10¹⁵"),
        (12 * 10**30, "1.2e31", "1.2x10³¹"),
        (12 * 10**30 + 1, "~1.2e31", "≈1.2x10³¹"),
        (-(2**100), "~-1.268e30", "≈-1.268x10³⁰"),
        (-(10**20), "-1e20", "-10²⁰"),
        (10**40 - 1, "~1e40", "≈10⁴⁰"),
        pytest.param(1234 * 10**50_000, "1.234e50003", "1.234x10⁵⁰⁰⁰³", id="too long for str"),
    ],
)
def test_numbers_are_shortened_and_marked_when_rounded(number, plain, pretty):
    assert plain_number(number) == plain
    assert pretty_number(number) == pretty.replace("x", "\N{MULTIPLICATION SIGN}")


def test_repr():
    assert repr(ll.Pattern("#N Blinker\n3o!").shift(2, -1)) == (
        "<Pattern 'Blinker' B3/S23, generation 0, population 3, 3 x 1 at (2, -1)>"
    )
    assert repr(ll.Pattern.from_cells([])) == "<Pattern B3/S23, generation 0, population 0>"


def test_repr_stays_short_past_pythons_limit_on_digits():
    pattern = ll.Pattern.from_cells([(0, 0), (-(10**4500), 3)]).with_generation(7**9000)
    assert repr(pattern) == (
        "<Pattern B3/S23, generation ~7.627e7605, population 2, ~1e4500 x 4 at (-1e4500, 0)>"
    )
    assert "≈10⁴⁵⁰⁰" in Page(pattern).text


@pytest.mark.parametrize("make", [ll.Pattern, ll.Board])
def test_a_notebook_shows_a_picture_and_the_facts(make):
    page = Page(make(".O.\n..O\nOOO", rule="HighLife"))
    assert set(page.bundle) == {"text/plain", "text/html", "image/png"}
    assert page.bundle["image/png"] in page.bundle["text/html"]
    assert Image.open(io.BytesIO(base64.b64decode(page.bundle["image/png"]))).getcolors()[1:]
    facts = "rule B36/S23 generation 0 population 5 size 3 \N{MULTIPLICATION SIGN} 3"
    assert page.text.split() == facts.split()


def test_names_and_comments_stay_text():
    markup = '</pre><script>alert("&amp;")</script>'
    page = Page(ll.Pattern(f"#N {markup}\n#O {markup}\n#C {markup}\n3o!"))
    assert "script" not in page.tags and page.text.count(markup) == 3


def test_endless_comments_are_cut_short():
    page = Page(ll.Pattern(f"#C {'word ' * 1000}\n" * 1000 + "3o!"))
    assert len(page.text) < 10_000 and "960 more lines" in page.text


@pytest.mark.parametrize(
    ("package", "use"),
    [("anywidget", ll.Pattern.view), ("matplotlib", lambda p: ll.plot_population(p, 5))],
)
def test_a_missing_extra_is_named(monkeypatch, package, use):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(ImportError, match=f"pip install {package}$"):
        use(ll.Pattern("3o!"))


def test_pictures_need_no_extra(run_python):
    code = """
        import sys
        sys.modules.update(anywidget=None, matplotlib=None, IPython=None)
        blinker = ll.Pattern("3o!")
        repr(blinker)
        print("PIL" in sys.modules, len(blinker._repr_mimebundle_()), blinker.to_image().size)
    """
    assert run_python(code) == "False 2 (512, 512)\n"
