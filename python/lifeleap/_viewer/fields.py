"""The numbers in the viewer's text fields."""

from .._display import plain_number
from .._typed_numbers import parse_integer

_LARGEST = 10**10_000


def read_field(text: str, now: int) -> int:
    """The number that was typed. With a sign in front, it counts from `now`."""
    number = parse_integer(text)
    if abs(number) > _LARGEST:
        raise ValueError("the viewer goes up to 10^10000: beyond that, use advance()")
    return now + number if text.lstrip().startswith(("+", "-")) else number


def spell_step(step: int) -> str:
    """A short spelling, which stays exact as a small step is doubled."""
    doublings = (step & -step).bit_length() - 1
    factor = step >> doublings
    if step < 10**6 or factor > 1000 or step % 1000 == 0:
        return plain_number(step, ",")
    return f"{factor}*2^{doublings}".removeprefix("1*")
