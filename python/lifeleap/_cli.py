"""The `lifeleap` command."""

from __future__ import annotations

import contextlib
import errno
import io
import itertools
import json
import os
import re
import signal
import sys
import tempfile
import time
import warnings
from argparse import Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from ._checkpoint import Checkpoint, CheckpointBehind
from ._cli_arguments import build_parser
from ._engine import configure
from ._errors import LifeleapError, Timeout
from ._native import Pattern, _write_atomically, load, named, names

TIMED_OUT = 124  # As the `timeout` command has it.


class Terminated(BaseException):
    """SIGTERM, which is how a batch system says that time is up."""


class NotStored(Exception):
    """A run's last state is not in a file that was to hold it. `facts` are a finished run's."""

    def __init__(self, message: str, facts: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.facts = facts


def read_pattern(source: str, rule: str | None) -> Pattern:
    if source == "-":
        return load(sys.stdin.buffer, rule=rule)
    if os.path.lexists(source) or "." in source or os.sep in source:
        return load(source, rule=rule)
    try:
        named(source)
    except (LookupError, ValueError):
        known = ", ".join(names())
        raise ValueError(f"{source!r} is neither a file nor one of the names {known}") from None
    return named(source, rule=rule)


def facts_about(pattern: Pattern) -> dict[str, Any]:
    box = pattern.bounding_box
    return {
        "rule": str(pattern.rule),
        "generation": pattern.generation,
        "population": pattern.population,
        "bounding_box": box and box._asdict(),
        "background": pattern.background,
    }


def write_pattern(pattern: Pattern, output: str) -> None:
    if output == "-":
        sys.stdout.buffer.write(pattern.to_rle().encode())
        sys.stdout.buffer.flush()
    else:
        pattern.save(output)


def check_writable(output: str) -> None:
    """Finds a wrong folder before a long run, not after it."""
    if os.path.isdir(output):
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), output)
    if not os.path.exists(output):
        try:
            tempfile.TemporaryFile(dir=Path(output).parent).close()
        except OSError as error:
            raise OSError(error.errno, error.strerror, output) from None
    elif not os.access(output, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), output)


def check_output(output: str) -> None:
    """The same for a pattern's file, whose extension may be wrong too."""
    check_writable(output)
    with tempfile.TemporaryDirectory() as folder:
        trial = os.path.join(folder, Path(output).name)
        try:
            Pattern.from_cells([]).save(trial)
        except ValueError as error:
            raise ValueError(str(error).replace(trial, output)) from None


def unused_name(stem: str, suffix: str) -> str:
    names = (f"{stem}{f'.{number}' if number else ''}{suffix}" for number in itertools.count())
    return next(name for name in names if not os.path.lexists(name))


def rescue(name: str, save: Callable[[str], None]) -> str:
    """Saves hours of work in the first folder that takes it, and says where."""
    own, stem = os.path.split(name)
    for folder in (lambda: own, os.getcwd, Path.home, tempfile.gettempdir):
        with contextlib.suppress(OSError, RuntimeError, LifeleapError):
            save(path := unused_name(os.path.join(folder(), stem), ".mc"))
            return f"The result was saved as {path} instead"
    return "Nor could the result be saved in the current, the home or the temporary folder"


def run(pattern: Pattern, options: Namespace) -> dict[str, Any]:
    output, checkpoint = options.output, options.checkpoint
    if output not in (None, "-"):
        check_output(output)
        if checkpoint and os.path.realpath(checkpoint) == os.path.realpath(output):
            raise ValueError("--output would overwrite the checkpoint: give each its own file")
    behind: list[CheckpointBehind] = []

    def show(message: object, *_: object, **__: object) -> None:
        if isinstance(message, CheckpointBehind):
            behind.append(message)
        else:
            complain(message)

    def rescue_checkpoint() -> str:
        copy = rescue(checkpoint, lambda path: Checkpoint(path, pattern).write(behind[0].pattern))
        return f"{behind[0]}. {copy}"

    warnings.simplefilter("always", CheckpointBehind)
    warnings.showwarning = show
    began = time.perf_counter()
    try:
        result = pattern.advance(
            options.generations,
            method=options.method,
            progress=False if options.no_progress else None,
            timeout=options.timeout,
            checkpoint=checkpoint,
            checkpoint_every=options.checkpoint_every,
        )
    except BaseException:
        # The usual status would have a batch job submitted again, only to lose its work again.
        if behind:
            raise NotStored(rescue_checkpoint()) from None
        raise
    facts = facts_about(result) | {"seconds": round(time.perf_counter() - began, 3)}
    if output is not None:
        try:
            write_pattern(result, output)
        except BrokenPipeError:
            raise
        except (LifeleapError, ValueError, OSError) as error:
            # A macrocell can hold any pattern.
            copy = rescue("result" if output == "-" else output, result.save)
            raise NotStored(f"{explained(error)}. {copy}", facts) from None
        facts |= {"output": output}
    if behind:
        fault = rescue_checkpoint() if output is None else f"{behind[0]}. The output has it"
        raise NotStored(fault, facts)
    return facts


def info(pattern: Pattern, options: Namespace) -> dict[str, Any]:
    labels = {"name": pattern.name, "author": pattern.author}
    details = {"state_counts": pattern.state_counts(), "comments": list(pattern.comments)}
    return labels | facts_about(pattern) | details


def convert(pattern: Pattern, options: Namespace) -> dict[str, Any]:
    write_pattern(pattern, options.output)
    return facts_about(pattern) | {"output": options.output}


def render(pattern: Pattern, options: Namespace) -> dict[str, Any]:
    from PIL import Image

    kind = Image.registered_extensions().get(Path(options.output).suffix.lower())
    if kind not in Image.SAVE:
        raise ValueError(f"{options.output} needs the extension of a picture format, such as .png")
    image = pattern.to_image(
        options.box and tuple(options.box), size=options.size, theme=options.theme
    )
    encoded = io.BytesIO()
    image.save(encoded, kind)
    _write_atomically(options.output, encoded.getvalue())
    return facts_about(pattern) | {"output": options.output, "size": list(image.size)}


def animate(pattern: Pattern, options: Namespace) -> dict[str, Any]:
    if options.box and options.follow:
        raise ValueError("give --box for a fixed view or --follow for a moving one, not both")
    check_writable(options.output)
    pattern.animate(
        options.output,
        frames=options.frames,
        step=options.step,
        box=options.box and tuple(options.box),
        follow=options.follow,
        size=options.size,
        fps=options.fps,
        theme=options.theme,
        caption=not options.no_caption,
        progress=False if options.no_progress else None,
        timeout=options.timeout,
    )
    film = {"output": options.output, "size": list(options.size), "frames": options.frames}
    return facts_about(pattern) | film


COMMANDS = {"run": run, "info": info, "convert": convert, "render": render, "animate": animate}


def printable(text: str) -> str:
    """Spells out control characters: a file's comments must not command the terminal."""
    return re.sub(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)


def as_text(facts: dict[str, Any]) -> str:
    def lines(value: Any) -> list[str]:
        if isinstance(value, dict):
            return [", ".join(f"{key}: {item}" for key, item in value.items())] if value else []
        if isinstance(value, list):
            return value if all(isinstance(item, str) for item in value) else [str(value)]
        return [] if value is None else [str(value)]

    return "\n".join(
        f"{'' if number else name.replace('_', ' '):<14}{printable(line)}"
        for name, value in facts.items()
        if name != "background" or value
        for number, line in enumerate(lines(value))
    )


def explained(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error) or type(error).__name__


def complain(message: object, *_: object, **__: object) -> None:
    with contextlib.suppress(OSError):  # A full log must not end the run.
        print("lifeleap:", printable(" ".join(str(message).split())), file=sys.stderr)


def terminate(*_: object) -> NoReturn:
    raise Terminated


def execute(options: Namespace) -> int:
    if options.memory is not None:
        configure(memory=options.memory)
    if getattr(options, "threads", None) is not None:
        configure(threads=options.threads)
    if options.command == "census":
        from ._census.command import run_census

        return 0 if run_census(options) else TIMED_OUT
    pattern = read_pattern(options.pattern, options.rule)
    try:
        report(COMMANDS[options.command](pattern, options), options)
    except NotStored as error:
        if error.facts:
            with contextlib.suppress(OSError):  # A batch job's log may be on the full disk too.
                report(error.facts, options)
        raise
    return 0


def report(facts: dict[str, Any], options: Namespace) -> None:
    stream = sys.stderr if getattr(options, "output", None) == "-" else sys.stdout
    if options.json:
        print(json.dumps(facts), file=stream)
    elif options.command in ("run", "info"):
        print(as_text(facts), file=stream)
    sys.stdout.flush()


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command, and returns its exit status."""
    if hasattr(sys, "set_int_max_str_digits"):
        sys.set_int_max_str_digits(0)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    options = build_parser().parse_args(arguments)
    signal.signal(signal.SIGTERM, terminate)
    warnings.showwarning = complain
    checkpoint = getattr(options, "checkpoint", None)
    resume = f"; the same command resumes from {checkpoint}" if checkpoint else ""
    try:
        return execute(options)
    except KeyboardInterrupt:
        complain(f"interrupted{resume}")
        return 128 + signal.SIGINT
    except Terminated:
        complain(f"terminated{resume}")
        return 128 + signal.SIGTERM
    except Timeout as error:
        complain(f"out of time at generation {error.pattern.generation}{resume}")
        return TIMED_OUT
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain on flushing at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (NotStored, OSError, LifeleapError, ValueError, OverflowError, MemoryError) as error:
        complain(explained(error))
        return 1
