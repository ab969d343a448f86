"""The `lifeleap` command."""

import argparse
import gzip
import json
import os
import signal
import subprocess
import sys
import time

import pytest
from PIL import Image

import lifeleap as ll
from lifeleap._cli_arguments import count

COMMAND = [sys.executable, "-m", "lifeleap"]
ENDLESS = ["run", "acorn", "1e30", "--rule", "B2/S", "--checkpoint", "run.mc"]


@pytest.fixture
def lifeleap(tmp_path):
    def call(*arguments, stdin=b"", status=0):
        done = subprocess.run(
            [*COMMAND, *arguments], cwd=tmp_path, input=stdin, capture_output=True, timeout=600
        )
        assert done.returncode == status, done.stderr
        return (done.stderr if status else done.stdout).decode()

    return call


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("0", 0),
        ("1e30", 10**30),
        ("1.2E+31", 12 * 10**30),
        ("2^100", 2**100),
        ("2**100", 2**100),
        ("12 * 10^30", 12 * 10**30),
        ("3*2^20-1+2", 3 * 2**20 + 1),
        ("237,228,340", 237_228_340),
        ("1_000", 1000),
    ],
)
def test_counts_are_exact(text, number):
    assert count(text) == number


@pytest.mark.parametrize(
    "text",
    ["", "-1", "1.5", "1,5", "1 5", "1e-3", "2^", "2^2^2", "x", "٣", "1e999999999", "9^9999999999"],
)
def test_other_counts_are_refused(text):
    with pytest.raises(argparse.ArgumentTypeError):
        count(text)


def test_run_a_name(lifeleap, tmp_path):
    facts = json.loads(lifeleap("run", "replicator", "12e30", "--json", "-o", "out.mc.gz"))
    assert (facts["generation"], facts["population"]) == (12 * 10**30, 1_649_267_441_664)
    assert facts["rule"] == "B36/S23"
    assert ll.load(tmp_path / "out.mc.gz") == ll.named("replicator").advance(12 * 10**30)


def test_run_prints_every_digit(lifeleap):
    text = lifeleap("run", "-", "1", stdin=f"#CXRLE Gen=1{'0' * 5000}\nx = 3, y = 1\n3o!".encode())
    assert f"generation    1{'0' * 4999}1\n" in text


def test_run_in_a_pipe(lifeleap):
    options = ["--memory", "64MB", "--threads", "1", "--method", "hashlife", "-o", "-"]
    rle = lifeleap("run", "-", "1103", *options, stdin=gzip.compress(b"b2o$2o$bo!"))
    facts = json.loads(lifeleap("info", "-", "--json", stdin=rle.encode()))
    assert (facts["generation"], facts["population"]) == (1103, 116)
    assert facts["bounding_box"] == {"x": -240, "y": -258, "width": 501, "height": 525}


def test_info_shows_control_characters_as_text(lifeleap, tmp_path):
    (tmp_path / "acorn").write_text("#N Mine\n#C \x1b[2Jclear\n3o!")
    text = lifeleap("info", "acorn", "--rule", "HighLife")
    assert "name          Mine\nrule          B36/S23\n" in text
    assert "population    3\n" in text
    assert "\x1b" not in text


def test_convert(lifeleap, tmp_path):
    assert lifeleap("convert", "gosper-gun", "gun.mc") == ""
    assert json.loads(lifeleap("convert", "gun.mc", "gun.rle", "--json"))["output"] == "gun.rle"
    assert ll.load(tmp_path / "gun.rle") == ll.named("gosper-gun")


def test_render(lifeleap, tmp_path):
    lifeleap("render", "glider", "out.png", "--size", "80x60", "--box", "-2", "-1", "8", "6")
    expected = ll.named("glider").to_image((-2, -1, 8, 6), size=(80, 60))
    with Image.open(tmp_path / "out.png") as image:
        assert (image.size, image.tobytes()) == (expected.size, expected.tobytes())


def test_animate(lifeleap, tmp_path):
    options = ["--frames", "5", "--step", "2^3", "--size", "90x80", "--follow", "--theme", "dark"]
    assert json.loads(lifeleap("animate", "glider", "out.gif", *options, "--json"))["frames"] == 5
    film = ll.named("glider").animate(frames=5, step=8, size=(90, 80), follow=True, theme="dark")
    assert (tmp_path / "out.gif").read_bytes() == film.data


def test_a_result_too_large_for_its_format_is_not_lost(lifeleap, tmp_path):
    assert "out.rle.mc" in lifeleap("run", "replicator", "12e30", "-o", "out.rle", status=1)
    assert ll.load(tmp_path / "out.rle.mc").population == 1_649_267_441_664


def test_nor_is_it_lost_when_that_name_is_taken_or_there_is_none(lifeleap, tmp_path):
    (tmp_path / "result.mc").write_text("mine")
    assert "result.1.mc" in lifeleap("run", "replicator", "12e30", "-o", "-", status=1)
    assert ll.load(tmp_path / "result.1.mc").population == 1_649_267_441_664
    assert (tmp_path / "result.mc").read_text() == "mine"


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_a_failed_render_keeps_the_old_picture(run_python, tmp_path):
    (tmp_path / "out.png").write_text("old")
    printed = run_python("""
        import resource
        from lifeleap._cli import main
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
        print(main(["render", "acorn", "out.png"]))
    """)
    assert printed == "1\n"
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


FULL_DISK = """
import errno, os, sys
from lifeleap import _checkpoint, _cli
write = _checkpoint._write_atomically
def write_unless_full(path, data):
    if path.parent.name == "full":
        raise OSError(errno.ENOSPC, "No space left on device")
    write(path, data)
_checkpoint._write_atomically, sys.stderr = write_unless_full, sys.stdout
os.mkdir("full")
print("status", _cli.main([*sys.argv[1:], "--checkpoint", "full/run"]))
"""


def test_a_run_whose_checkpoint_is_not_stored_fails_and_keeps_its_result(run_python, tmp_path):
    printed = run_python(FULL_DISK, "run", "acorn", "5206")
    assert "population    633" in printed
    assert printed.endswith("run.mc instead\nstatus 1\n")
    assert ll.load(tmp_path / "run.mc").generation == 5206
    assert ll.named("acorn").advance(5207, checkpoint=tmp_path / "run.mc").generation == 5207


def test_it_fails_too_if_it_has_an_output(run_python, tmp_path):
    assert run_python(FULL_DISK, "run", "acorn", "5206", "-o", "out.rle").endswith("status 1\n")
    assert sorted(os.listdir(tmp_path)) == ["full", "out.rle"]


def test_a_timeout_that_stored_nothing_does_not_ask_to_be_run_again(run_python, tmp_path):
    assert run_python(FULL_DISK, *ENDLESS, "--timeout", "0.1").endswith("instead\nstatus 1\n")
    assert ll.load(tmp_path / "run.mc").generation > 0


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_result_that_a_full_disk_refuses_is_not_lost(lifeleap, tmp_path):
    (tmp_path / "out.rle").symlink_to("/dev/full")
    assert "No space left" in lifeleap("run", "acorn", "5206", "-o", "out.rle", status=1)
    assert ll.load(tmp_path / "out.rle.mc").population == 633


def test_a_timeout_leaves_a_checkpoint(lifeleap, tmp_path):
    message = lifeleap(*ENDLESS, "--timeout", "0.1", status=124)
    assert f"at generation {ll.load(tmp_path / 'run.mc').generation};" in message


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_sigterm_ends_a_run_cleanly(tmp_path):
    command = [*COMMAND, *ENDLESS, "--checkpoint-every", "0.05"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as child:
        while not (tmp_path / "run.mc").exists() and child.poll() is None:
            time.sleep(0.01)
        child.terminate()
        message = child.stderr.read()
    assert message == "lifeleap: terminated; the same command resumes from run.mc\n"
    assert child.returncode == 128 + signal.SIGTERM
    stored = ll.load(tmp_path / "run.mc")
    assert stored == ll.named("acorn").with_rule("B2/S").advance(stored.generation)


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ([], 2, "required: COMMAND"),
        (["run", "acorn", "1.5"], 2, "'1.5' is not a whole number"),
        (["info", "absent.rle"], 1, "absent.rle: No such file"),
        (["info", "acron"], 1, "acorn"),
        (["info", "-"], 1, "line 2"),
        (["info", "acorn", "--rule", "HihgLife"], 1, "HighLife"),
        (["info", "acorn", "--memory", "lots"], 1, "lots"),
        ([*ENDLESS, "-o", "absent/out.rle"], 1, "absent/out.rle: No such file"),
        ([*ENDLESS, "-o", "out.xyz"], 1, "xyz"),
        ([*ENDLESS, "-o", "run.mc"], 1, "overwrite the checkpoint"),
        (["render", "acorn", "out.rle"], 1, "such as .png"),
        (["render", "acorn", "out.png", "--size", "0"], 1, "width must be at least 1"),
        (["animate", "acorn", "out.png"], 1, "must end in .gif"),
        (["animate", "acorn", "out.gif", "--follow", "--box", *"0099"], 1, "--follow"),
        (["animate", "acorn", "out.gif", "--timeout", "0"], 124, "out of time"),
    ],
)
def test_errors_take_one_line(lifeleap, tmp_path, arguments, status, words):
    message = lifeleap(*arguments, stdin=b"x = 3, y = 1\n3o%!", status=status)
    assert message.startswith("lifeleap: ")
    assert message.count("\n") == 1
    assert words in message
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize("command", ["run", "info", "convert", "render", "animate"])
def test_help(lifeleap, command):
    assert "--json" in lifeleap(command, "--help")
