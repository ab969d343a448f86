"""The page's script, as the one module that a widget can send."""

import re
from pathlib import Path

PAGE = Path(__file__).parent / "page"
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w.]+)";$', re.MULTILINE)


def joined_script() -> str:
    """`main.js`, with each module before those that import it. They share one scope."""
    modules: dict[str, str] = {}

    def add(name: str) -> None:
        if name not in modules:
            source = (PAGE / name).read_text(encoding="utf-8")
            for imported in _IMPORT.findall(source):
                add(imported)
            modules[name] = _IMPORT.sub("", source)

    add("main.js")
    return "\n".join(modules.values())
