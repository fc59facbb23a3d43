"""Text to numbers, keeping the digits that each one prints: what `numpy.loadtxt` throws away."""

from fractions import Fraction
from functools import cache
from math import inf, nan
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tda_embed.arrays import Booleans, Floats, Integers
from tda_embed.runtime.compiled import kernel

# A cell's form is one of these, or packs its digits, whether it is whole, and its last place: see `unpacked`.
EMPTY, WORD, INFINITE = 0, 1, 2
PLACES = 1024
MOST_DIGITS = 18  # as many as always fit in an int64

_FULL = 10 ** (MOST_DIGITS - 1)
_LEAST_WITH = np.array([0, *(10**power for power in range(MOST_DIGITS))])  # by number of digits
_REACH = 130  # powers of ten beyond this are left to Python
_NEWLINE, _TAB, _SPACE, _QUOTE, _PLUS, _MINUS, _ZERO, _NINE, _E, _I, _N, _F = b'\n\t "+-09einf'
_LOWER_CASE = 32


class Dialect(NamedTuple):
    """A space as the separator stands for any run of spaces and tabs."""

    separator: str
    decimal: str


class Cells(NamedTuple):
    """Each cell's value, form and offset in the text, and for each line the cells up to its end."""

    values: Floats
    forms: Integers
    offsets: Integers
    line_ends: Integers


def scan(text: bytes, start: int, stop: int, dialect: Dialect) -> Cells:
    """The cells of some whole lines. A number that needs `float` to round it correctly is left as NaN."""
    room = stop - start
    cells = Cells(
        np.empty(room), np.empty(room, np.uint16), np.empty(room, np.int64), np.empty(room, np.int64)
    )
    separator, decimal = map(ord, dialect)
    count, lines = _scan(np.frombuffer(text, np.uint8), start, stop, separator, decimal, _powers(), *cells)
    return Cells(cells.values[:count], cells.forms[:count], cells.offsets[:count], cells.line_ends[:lines])


@cache
def _powers() -> Floats:
    """Each power of ten as the sum of two floats."""
    exact = [Fraction(10) ** power for power in range(-_REACH, _REACH + 1)]
    return np.array([(float(power), float(power - Fraction(float(power)))) for power in exact])


@kernel()
def _nearest(mantissa: int, power: float, remainder: float, doubt: float) -> float:
    """The float nearest to mantissa·(power + remainder), or NaN if a relative `doubt` could change it."""
    high = float(mantissa)
    low = float(mantissa - int(high))
    # Dekker's product: the halves multiply without error, and give what `product` rounded away.
    first, second = high * 134217729.0, power * 134217729.0
    high_top, power_top = first - (first - high), second - (second - power)
    high_rest, power_rest = high - high_top, power - power_top
    product = high * power
    lost = high_top * power_top - product + high_top * power_rest + high_rest * power_top
    lost += high_rest * power_rest + (high * remainder + low * power)
    value = product + (lost + doubt * product)
    return value if value == product + (lost - doubt * product) else nan


@kernel()
def _eight_digits(characters: int) -> int:
    """The number that eight bytes spell, first byte lowest, or −1 if they are not all digits."""
    each = 0x0101010101010101
    digits = characters ^ (_ZERO * each)
    if (digits | (digits + 6 * each)) & ~(15 * each):
        return -1
    pairs = (10 * digits + (digits >> 8)) & 0x00FF00FF00FF00FF
    fours = (100 * pairs + (pairs >> 16)) & 0x0000FFFF0000FFFF
    return (10000 * fours + (fours >> 32)) & 0xFFFFFFFF


@kernel()
def _scan(
    text: NDArray[np.uint8],
    at: int,
    stop: int,
    separator: int,
    decimal: int,
    powers: Floats,
    values: Floats,
    forms: Integers,
    offsets: Integers,
    line_ends: Integers,
) -> tuple[int, int]:
    """Every inner loop stops at a newline, and the text ends with one."""

    def byte(position: int) -> Any:
        return text[np.uint64(position)]  # an unsigned index skips numba's test for negative ones

    count = lines = filled = 0
    spaced = separator == _SPACE
    padding = _SPACE if separator == _TAB else _TAB
    while at < stop:
        while byte(at) == _SPACE or byte(at) == padding:
            at += 1
        if byte(at) == _NEWLINE:
            count = line_ends[lines] = filled  # which drops the empty cells at the end of the line
            lines += 1
            at += 1
            continue
        offsets[np.uint64(count)] = at
        quoted = byte(at) == _QUOTE
        at += quoted
        begun = at
        negative = byte(at) == _MINUS
        at += negative | (byte(at) == _PLUS)

        first = at
        mantissa = dropped = decimals = 0
        while _ZERO <= byte(at) <= _NINE:
            if mantissa < _FULL:
                mantissa = 10 * mantissa + (byte(at) - _ZERO)
            else:
                dropped += 1
            at += 1
        seen = at - first
        if byte(at) == decimal and (quoted or decimal != separator):
            at = first = at + 1
            while mantissa < _FULL // 10**7 and at + 8 <= stop:
                eight: Any = 0
                for step in range(8):  # compiles to one load
                    eight |= np.int64(byte(at + step)) << (8 * step)
                number = _eight_digits(eight)
                if number < 0:
                    break
                mantissa = 10**8 * mantissa + number
                at += 8
            while _ZERO <= byte(at) <= _NINE:
                if mantissa < _FULL:
                    mantissa = 10 * mantissa + (byte(at) - _ZERO)
                else:
                    dropped += 1
                at += 1
            decimals = at - first
            seen += decimals

        value, form = nan, EMPTY if at == begun else WORD
        if seen:
            exponent = 0
            if byte(at) | _LOWER_CASE == _E:
                downwards = byte(at + 1) == _MINUS
                ahead = at + 1 + (downwards | (byte(at + 1) == _PLUS))
                while _ZERO <= byte(ahead) <= _NINE and exponent < 10**6:
                    exponent = 10 * exponent + (byte(ahead) - _ZERO)
                    at = ahead = ahead + 1
                exponent = -exponent if downwards else exponent
            place = exponent - decimals + dropped
            if seen <= 15 and -22 <= place <= 0:  # both operands are exact, so the quotient is the nearest
                value = mantissa / powers[np.uint64(_REACH - place), 0]
            elif abs(place) <= _REACH:
                power = np.uint64(_REACH + place)
                value = _nearest(
                    mantissa, powers[power, 0], powers[power, 1], 1 / _FULL if dropped else 1e-30
                )
            digits = min(seen, MOST_DIGITS)
            digits -= mantissa < _LEAST_WITH[np.uint64(digits)]  # the usual leading zero costs no branch
            while mantissa < _LEAST_WITH[np.uint64(digits)]:
                digits -= 1
            place = min(max(place, -PLACES // 2), PLACES // 2 - 1)
            form = ((digits + 1) * 2 + (value == np.floor(value))) * PLACES + PLACES // 2 + place
        elif (
            at == first == begun + (negative | (byte(begun) == _PLUS))
            and byte(at) | _LOWER_CASE == _I
            and byte(at + 1) | _LOWER_CASE == _N
            and byte(at + 2) | _LOWER_CASE == _F
        ):
            value, form = inf, INFINITE
            at += 3

        while quoted and byte(at) != _NEWLINE:
            if byte(at) != _QUOTE:
                form = WORD
            elif byte(at + 1) == _QUOTE:
                form = WORD
                at += 1
            else:
                quoted = False
            at += 1
        while byte(at) != separator and byte(at) != _NEWLINE and not (spaced and byte(at) == _TAB):
            if byte(at) != _SPACE and byte(at) != padding:
                form = WORD
            at += 1
        at += byte(at) != _NEWLINE

        values[np.uint64(count)] = nan if form == WORD else value * (1 - 2 * negative)
        forms[np.uint64(count)] = form
        count += 1
        if form != EMPTY:
            filled = count
    return count, lines


def unpacked(forms: Integers) -> tuple[Integers, Booleans, Integers]:
    """Of numbers: the significant digits, whether the value is whole, and the last digit's power of ten."""
    rest, place = np.divmod(forms.astype(np.int64), PLACES)
    return rest // 2 - 1, rest % 2 == 1, place - PLACES // 2
