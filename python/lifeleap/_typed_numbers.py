"""Whole numbers as people type them, on the command line and in the viewer's fields."""

import math
import re

from ._digits import from_digits

_MOST_DIGITS = 100_000
_DIGITS = r"[1-9][0-9]{0,2}(?:,[0-9]{3})+|[0-9]+(?:_[0-9]+)*"
_POWER = re.compile(rf"({_DIGITS})\^([0-9]+)")
_SCIENTIFIC = re.compile(rf"({_DIGITS})(?:\.([0-9]*))?(?:e([0-9]+))?")
# Countries differ in which of the comma and the point sets off thousands, and which a fraction.
_AMBIGUOUS = re.compile(rf"(?!(?:{_DIGITS})$)[0-9]+(?:,[0-9]+)+|[1-9][0-9]{{0,2}}(?:\.000)+")


def parse_integer(text: str) -> int:
    """An exact integer, from sums and products of numbers such as 1,000, 1.2e31 and 2^100."""
    spelling = text.strip().lower().replace("**", "^").replace("\N{MULTIPLICATION SIGN}", "*")
    spelling = re.sub(r" ?([-+*^]) ?", r"\1", " ".join(spelling.split())).replace("e+", "e")
    terms = re.split("([-+])", spelling if spelling.startswith(("-", "+")) else f"+{spelling}")
    try:
        if not any(map(_AMBIGUOUS.fullmatch, re.split("[-+*]", spelling))):
            signed = zip(terms[1::2], terms[2::2], strict=True)
            return sum(_product(term) * (-1 if sign == "-" else 1) for sign, term in signed)
        fault = "is ambiguous: write a whole number such as 1500 or 1,500"
    except OverflowError:
        fault = f"has more than {_MOST_DIGITS:,} digits"
    except ValueError:
        fault = "is not a whole number such as 1000, 12e30 or 2^100"
    raise ValueError(f"{text[:40]!r} {fault}")


def _product(text: str) -> int:
    product = 1
    for factor in text.split("*"):
        product *= _factor(factor)
        if product and math.log10(product) > _MOST_DIGITS:
            raise OverflowError
    return product


def _factor(text: str) -> int:
    if match := _POWER.fullmatch(text):
        return _power(_number(match[1]), _number(match[2]))
    if match := _SCIENTIFIC.fullmatch(text):
        decimals = match[2] or ""
        scaled = _number(match[1] + decimals) * _power(10, _number(match[3] or "0"))
        whole, fraction = divmod(scaled, _power(10, len(decimals)))
        if not fraction:
            return whole
    raise ValueError


def _number(digits: str) -> int:
    if len(digits) > _MOST_DIGITS:
        raise OverflowError
    return from_digits(re.sub("[_,]", "", digits))


def _power(base: int, exponent: int) -> int:
    if base > 1 and exponent > _MOST_DIGITS / math.log10(base):
        raise OverflowError
    return int(base**exponent)
