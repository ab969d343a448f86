"""A results file notices a changed function, and only that."""

import os
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest

import lifeleap as ll


@pytest.fixture
def path(tmp_path):
    return tmp_path / "out.jsonl"


def sweep(source, path, **options):
    """Sweeps the `f` that `source` defines, as a notebook would, over its `inputs`."""
    variables = {"__name__": "__main__", "inputs": [1, 2], "ll": ll}
    exec(textwrap.dedent(source), variables)
    with ThreadPoolExecutor(1) as executor:
        f, inputs = variables["f"], variables["inputs"]
        return ll.sweep(f, inputs, executor=executor, results=path, **options)


# Each source gives other results with 3 in place of @ than with 2. Beside it is what has changed.
CHANGES = [
    ("f = lambda n: n * @", "the function"),
    ("f = lambda n, k=@: n * k", "the function"),
    ("f = lambda n, *, k=@: n * k", "the function"),
    ("f = lambda n: dict(k@=n)", "the function"),
    ("f = lambda n: [n * @ for _ in 'a']", "the function"),
    ("def f(n): return n * f.k\nf.k = @", "`f`"),
    ("k = @\nf = lambda n: n * k", "`k`"),
    ("k = @\nf = lambda n: [n * k for _ in 'a']", "`k`"),
    ("k = {'a': [(0, {@})]}\nf = lambda n: str(k)", "`k`"),
    ("k = [@]\nk.append(k)\nf = lambda n: k[0]", "`k`"),
    ("k = (1, 1, 1, True)[@]\nf = lambda n: str(k)", "`k`"),
    ("def g(n): return n * @\nf = lambda n: g(n)", "`g`"),
    ("k = @\ndef g(n): return g(n - 1) + k if n else 0\nf = lambda n: g(n)", "`k`"),
    ("f = (lambda k: lambda n: n * k)(@)", "`k`"),
    ("by = lambda k: lambda n: k\ng, h = by(2), by(@)\nf = lambda n: g(n) + h(n)", "`h`"),
    ("k = @\nf = lambda n: eval('k')", "`k`"),
    ("k = @\nf = lambda n: globals()['k']", "`k`"),
    ("import functools\nf = functools.partial(pow, exp=@)", "the function"),
    ("import functools\n@functools.cache\ndef g(n): return n * @\nf = lambda n: g(n)", "`g`"),
    ("import operator\nf = (0, 0, operator.neg, operator.pos)[@]", "the function"),
    ("import math\nf = (0, 0, math.sin, math.cos)[@]", "the function"),
    ("f = (@).__mul__", "the function"),
    ("f = {1: @, 2: 0}.get", "the function"),
    ("import random\nk = random.Random(@)\nf = lambda n: k.random()", "`k`"),
    ("import numpy as np\nk = np.zeros(9999)\nk[5000] = @\nf = lambda n: k.sum()", "`k`"),
    ("import numpy as np\ng = np.vectorize(lambda n: n * @)\nf = lambda n: int(g(n))", "`g`"),
    ("from numpy.random import default_rng as r\nf = lambda n: r(@).random()", "the function"),
    ("p = ll.Pattern('@o!')\nf = lambda n: p.advance(n).population", "`p`"),
    ("r = ll.Rule('B@/S')\nf = lambda n: str(r)", "`r`"),
    ("b = ll.Board([[1] * @])\nf = lambda n: b.population", "`b`"),
    ("class C:\n k = @\nf = lambda n: C.k", "`C`"),
    ("class B:\n k = property(lambda _: @)\nclass C(B): pass\nf = lambda n: C().k", "`C`"),
    ("class C:\n def __call__(self, n): return self.k\nf = C()\nf.k = @", "the function"),
    ("class C:\n def m(self, n): return @\nf = C().m", "the function"),
    ("k = {1: @}.items()\nf = lambda n: list(k)", "`k`"),
    ("import weakref\nclass C: k = @\nr = weakref.ref(C)\nf = lambda n: r().k", "`r`"),
    ("class M(type):\n k = @\nclass C(metaclass=M): pass\nf = lambda n: C.k", "`C`"),
    (
        "import functools\ng = functools.singledispatch(lambda n: 0)\n"
        "g.register(int, lambda n: n * @)\nf = lambda n: g(n)",
        "`g`",
    ),
    ("import enum\nE = enum.Enum('E', {'A': @})\nf = lambda n: E.A.value", "`E`"),
    ("import types\nm = types.ModuleType('m')\nm.k = @\nf = lambda n: m.k", "`m.k`"),
    (
        "import types\nm = types.ModuleType('m')\nm.k = @\nf = lambda n: getattr(m, 'k')",
        "`m.k`",
    ),
    (
        "import typing\nclass T(typing.NamedTuple):\n n: int\n def run(self): return @\n"
        "inputs = [T(1)]\nf = lambda trial: trial.run()",
        "the inputs' class T",
    ),
]


@pytest.mark.parametrize(("source", "changed"), CHANGES)
def test_a_change_is_refused_and_named(path, source, changed):
    old, new = (source.replace("@f", "\0").replace("@", k).replace("\0", "@f") for k in "23")
    results = sweep(old, path)
    before = path.read_bytes()
    assert sweep(old, path) == results
    assert repr(sweep(new, None)) != repr(results)
    with pytest.raises(ll.CheckpointError) as caught:
        sweep(new, path)
    assert f"{path} is out of date: {changed}" in str(caught.value).replace("the function, ", "")
    assert path.read_bytes() == before


def test_a_statement_moved_out_of_a_try_is_a_change(path):
    source = "def f(n):\n try:\n  n += 1\n  n += 2\n except TypeError:\n  pass\n return n"
    sweep(source, path)
    with pytest.raises(ll.CheckpointError, match="the function changed"):
        sweep(source.replace(" try:\n  n += 1", " n += 1\n try:"), path)


def test_a_mended_function_keeps_the_results_and_is_then_the_one_on_record(path):
    with pytest.raises(ll.SweepError):
        sweep("f = lambda n: 6 // (n - 2)", path)
    mended = "f = lambda n: 'mended'"
    assert sweep(mended, path, keep_results=True) == sweep(mended, path) == [-6, "mended"]
    with pytest.raises(ll.CheckpointError):
        sweep("f = lambda n: 6 // (n - 2)", path)


def test_a_pattern_file_counts_and_a_log_does_not(path, monkeypatch):
    monkeypatch.chdir(path.parent)
    source = """
        def f(n):
            with open("log.txt", "a") as log:
                print(n, file=log)
            return ll.load("start.rle").population
    """
    ll.Pattern("3o!").save("start.rle")
    assert sweep(source, path) == sweep(source, path) == [3, 3]
    ll.Pattern("4o!").save("start.rle")
    with pytest.raises(ll.CheckpointError, match=r"the file start\.rle changed"):
        sweep(source, path)


@pytest.mark.parametrize(
    "value", ["(n for n in 'ab')", "__import__('sqlite3').connect(':memory:')"]
)
def test_what_cannot_be_described_is_refused(path, value):
    with pytest.raises(TypeError, match=r"`k` holds a (generator|Connection)"):
        sweep(f"k = [{value}]\nf = lambda n: len(k)", path)


def test_a_lock_and_an_output_need_no_description(path):
    source = """
        import sys, threading
        lock, log = threading.Lock(), sys.stderr
        def f(n):
            with lock:
                return log.write("")
    """
    assert sweep(source, path) == sweep(source, path) == [0, 0]


def test_a_notebook_s_singledispatch_function_travels_and_resumes(run_python):
    printed = run_python("""
        import collections.abc, functools
        @functools.singledispatch
        def size(value):
            return 1
        @size.register
        def _(value: collections.abc.Sequence):
            return sum(map(size, value))
        for warm in [], [0.5, ()]:
            size(warm)
            print(ll.sweep(size, [[1, [2, 3]]], results="out.jsonl"))
    """)
    assert printed == "[3]\n[3]\n"


def test_a_library_s_version_counts(path, monkeypatch):
    source = "import numpy as np\nf = lambda n: np.sqrt(n)"
    sweep(source, path)
    monkeypatch.setattr("numpy.__version__", "99")
    with pytest.raises(ll.CheckpointError, match="the version of numpy changed"):
        sweep(source, path)


SCRIPT = """
import abc, dataclasses, enum, functools, logging, re, sys, typing
from concurrent.futures import ThreadPoolExecutor
from random import randint
import numpy as np
import lifeleap as ll
import helpers

class Kind(enum.Enum):
    SMALL = 1

class Point(typing.NamedTuple):
    x: int

@dataclasses.dataclass
class Trial(abc.ABC):
    kind: Kind
    at: list = dataclasses.field(default_factory=list)
    def size(self):
        return len(RULES)

@functools.cache
def cached(n):
    return n and cached(n - 1) + 1

RULES = {"Life", "HighLife", "Seeds", "Maze"}
WEIGHTS, WORD, LOG = np.eye(3), re.compile("a"), logging.getLogger("mine")
START = ll.named("acorn").advance(100)
unrelated = 1

def fate(n):
    from inner import twice
    print("computed", flush=True)
    LOG.debug(WORD.pattern)
    total = cached(n) + randint(0, 0) + int(WEIGHTS.sum()) + START.population
    return Trial(Kind.SMALL, [Point(total), helpers.scale(n), twice(n), "a" in {"a", "b", "c"}])

def run():
    executor = ThreadPoolExecutor(1) if "threads" in sys.argv else None
    try:
        print(ll.sweep(fate, [1], results="out.jsonl", executor=executor)[0].at[1:3])
    except ll.CheckpointError as error:
        print(error)

run()
"""
HELPERS = "FACTOR = 10\nOTHER = 0\ndef scale(n):\n    return n * FACTOR\n"


@pytest.fixture
def run_script(tmp_path):
    (tmp_path / "helpers.py").write_text(HELPERS)
    (tmp_path / "inner.py").write_text("def twice(n):\n    return n * 2\n")

    def run(source, *arguments):
        (tmp_path / "study.py").write_text(source)
        environment = os.environ | {"PYTHONHASHSEED": "random", "PYTHONDONTWRITEBYTECODE": "1"}
        command = [sys.executable, "study.py", *arguments]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_an_unchanged_function_resumes_in_a_new_process(run_script, tmp_path):
    assert run_script(SCRIPT + "run()") == "computed\n[10, 2]\n[10, 2]\n"
    (tmp_path / "helpers.py").write_text("# Mine.\n" + HELPERS.replace("OTHER = 0", "OTHER = 1"))
    edited = (
        SCRIPT.replace("unrelated = 1", "unrelated = 2\n\n\ndef other(): pass")
        .replace("def fate(n):", 'def fate(n: int):\n    """Its fate."""\n\n    # First this.')
        .replace("+ START", "\\\n + START")
    )
    assert run_script(edited + "cached(5)\nrun()", "threads") == "[10, 2]\n[10, 2]\n"


def test_a_module_that_is_edited_but_not_reloaded_is_a_change(run_script):
    edits = f"""
open("helpers.py", "w").write({HELPERS.replace("10", "11")!r})
open("inner.py", "w").write("def twice(n): return n + n + n")
run()
"""
    assert "`helpers.FACTOR`" in (printed := run_script(SCRIPT + edits))
    assert "`inner.twice`" in printed
