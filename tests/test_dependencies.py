"""The least versions that the package asks for have what it relies on."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.mark.parametrize(
    ("file", "requirement", "least"),
    [
        ("pyproject.toml", r'"loky>=([\d.]+)"', (3, 7)),
        # Earlier ones report far too little free memory on a busy Mac.
        ("Cargo.toml", r'sysinfo = \{ version = "([\d.]+)"', (0, 38, 3)),
    ],
)
def test_least_version(file, requirement, least):
    version = re.search(requirement, (ROOT / file).read_text())[1]
    assert tuple(map(int, version.split("."))) >= least
