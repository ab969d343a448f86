"""The lock of a checkpoint or a results file, on a cluster's file systems."""

import errno
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import lifeleap as ll
from lifeleap import _lock

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs flock and POSIX signals")

LEASE = 1.5
HOLDER = f"""
import errno, fcntl, socket, sys, lifeleap as ll, lifeleap._lock
def flock(*_):
    raise OSError(errno.ENOSYS, "no flock")
fcntl.flock, socket.gethostname = flock, lambda: "other-node"
lifeleap._lock.LEASE_SECONDS = {LEASE}
def wait(*_):
    print("holding", flush=True)
    sys.stdin.read()
ll.named("acorn").advance(10, checkpoint=sys.argv[1], progress=wait)
"""


def break_flock(monkeypatch, number):
    def flock(*_):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr("fcntl.flock", flock)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.mc"


@pytest.fixture
def holder(path, monkeypatch):
    """A run on another host, in the middle of its work."""
    break_flock(monkeypatch, errno.ENOSYS)
    monkeypatch.setattr(_lock, "LEASE_SECONDS", LEASE, raising=False)
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", HOLDER, path], text=True, **pipes) as child:
        assert child.stdout.readline() == "holding\n"
        yield child
        child.kill()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("number", [errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOSYS, 524])
def test_files_are_kept_and_locked_where_flock_fails(path, monkeypatch, number):
    def rival(*_):
        with pytest.raises(ll.CheckpointError, match="in use by another run"):
            ll.named("acorn").advance(5, checkpoint=path)

    break_flock(monkeypatch, number)
    assert ll.named("acorn").advance(9, checkpoint=path, progress=rival) == ll.load(path)
    with ThreadPoolExecutor(1) as executor:
        assert ll.sweep(abs, [-1], executor=executor, results=path.with_name("out.jsonl")) == [1]
    assert sorted(os.listdir(path.parent)) == ["out.jsonl", "run.mc"]


def test_a_job_on_another_host_holds_the_lock_until_it_is_killed(path, holder):
    with pytest.raises(ll.CheckpointError, match="in use by another run"):
        ll.named("acorn").advance(20, checkpoint=path)
    holder.kill()
    holder.wait()
    assert ll.named("acorn").advance(20, checkpoint=path) == ll.load(path)
    assert os.listdir(path.parent) == [path.name]


def test_a_suspended_job_that_lost_the_lock_does_not_write(path, holder):
    def wake_the_holder(*_):
        holder.send_signal(signal.SIGCONT)
        threading.Event().wait(LEASE)
        assert "in use by another run" in holder.communicate()[1]
        assert not path.exists()

    holder.send_signal(signal.SIGSTOP)
    assert ll.named("acorn").advance(20, checkpoint=path, progress=wake_the_holder) == ll.load(path)
