"""What a piece of compiled code does and names, apart from its layout, comments and docstring.

Bytecode is read rather than source, which a prompt does not keep and an editor may have changed.
"""

from __future__ import annotations

import bisect
import dis
import inspect
import itertools
from collections.abc import Iterator
from types import CodeType
from typing import Any

# These vary with the line breaks, the size of the code, or how a called module was imported.
PADDING = {"NOP", "EXTENDED_ARG", "PUSH_NULL"}
GLOBAL_READS = {"LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS"}
IMPORTERS = ("import_module", "__import__")
JUMPS = {*dis.hasjrel, *dis.hasjabs}
NAMED = {*dis.hasname, *dis.haslocal, *dis.hasfree}
STARRED = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS

Step = tuple[str, Any]


class Bytecode:
    """`steps` are the operations and their operands. `handlers` are the reaches of `try` blocks."""

    def __init__(self, code: CodeType) -> None:
        listing = dis.Bytecode(code)
        instructions = [each for each in listing if each.opname not in PADDING]
        offsets = [each.offset for each in instructions]

        def place(offset: int) -> int:
            return bisect.bisect_left(offsets, offset)

        def operand(instruction: dis.Instruction) -> Any:
            if instruction.opcode in dis.hasconst:
                return code.co_consts[instruction.arg or 0]  # `argval` lacks some of these.
            if instruction.opcode in JUMPS:
                return place(instruction.argval)
            return instruction.argval if instruction.opcode in NAMED else instruction.arg

        steps = [(each.opname.replace("_METHOD", "_ATTR"), operand(each)) for each in instructions]
        # A class body stores the number of its first line.
        self.steps: list[Step] = [
            ("LINE", None) if following == ("STORE_NAME", "__firstlineno__") else step
            for step, following in itertools.zip_longest(steps, steps[1:])
        ]
        self.handlers = [
            (place(entry.start), place(entry.end), place(entry.target))
            for entry in getattr(listing, "exception_entries", ())
        ]
        count = code.co_argcount + code.co_kwonlyargcount
        self.signature = (code.co_varnames[:count], code.co_argcount, code.co_flags & STARRED)

    def globals_read(self) -> list[str]:
        return [name for operation, name in self.steps if operation in GLOBAL_READS]

    def imports(self) -> Iterator[tuple[str, Any, int]]:
        """The name, the `from` list and the level of each import of a name that is spelt out."""
        operands = [operand for _, operand in self.steps]
        for at, (operation, operand) in enumerate(self.steps[:-1]):
            if operation == "IMPORT_NAME":
                members = operands[at - 1]
                yield operand, members if isinstance(members, tuple) else (), operands[at - 2]
            elif operand in IMPORTERS and self.steps[at + 1][0] == "LOAD_CONST":
                yield operands[at + 1], (), 0
