"""The precision of a file, from the digits that it prints."""

import numpy as np

from tda_embed.arrays import Floats, Integers
from tda_embed.input.files.scanner import INFINITE, unpacked
from tda_embed.input.precision import DOUBLE, SINGLE, Precision

_CHUNK = 2**16
_PROBES = 4096


def printed_precision(values: Floats, forms: Integers) -> Precision:
    """The error of the coarsest way of printing that explains the file.

    A writer keeps either a number of decimals or a number of significant digits, and may drop trailing
    zeros, so one short number shows nothing. The longest numbers show both counts, and the bound covers
    both writers. A number longer than the typical one by both counts is a stray, and is ignored.
    """
    values, forms = values.ravel(), forms.ravel()
    counts = np.zeros(2**16, np.int64)
    for start in range(0, len(forms), _CHUNK):
        part = np.bincount(forms[start : start + _CHUNK])
        counts[: len(part)] += part
    present = np.flatnonzero(counts[INFINITE + 1 :]) + INFINITE + 1
    present = present[unpacked(present)[0] > 0]  # a zero has no significant digits
    digits, whole, places = unpacked(present)
    if whole.all() and (places <= 0).all():
        # From 2²⁴ up every float32 is whole, so there a decimal point is the only sign of one.
        beyond_single = ((digits + places > 7) & (places < 0)).any() and _could_be_single(values, forms)
        return Precision(epsilon=SINGLE if beyond_single else 0.0)

    if whole.all():  # large numbers such as 1.2346e+09
        telling = np.ones_like(whole)
    else:
        weights = counts[present] * ~whole
        typical = (digits <= _median(digits, weights)) | (-places <= _median(-places, weights))
        # A bare integer may be a stand-in for "far", typed at any length.
        telling = typical & (places != 0)
    significant, decades = int(digits[telling].max()), int((digits + places).max())
    return Precision(
        floor=_half_unit(int(places[telling].min())),
        relative=_half_unit(1 - significant),
        ceiling=_half_unit(decades - significant),
        epsilon=SINGLE if _could_be_single(values, forms) else DOUBLE,
    )


def _median(values: Integers, weights: Integers) -> int:
    order = np.argsort(values)
    running = np.cumsum(weights[order])
    return int(values[order][np.searchsorted(running, running[-1] / 2, side="right")])


def _half_unit(place: int) -> float:
    return float(f"5e{place - 1}")


def _could_be_single(values: Floats, forms: Integers) -> bool:
    """Whether the numbers are float32 as far as they are printed, which more digits would only disguise."""
    step = max(1, len(values) // _PROBES)
    values, forms = values[::step], forms[::step]
    usual = (np.abs(values) < 1e38) & (np.abs(values) > 1e-37)
    values, places = values[usual], unpacked(forms[usual])[2]
    slack = 0.5 * 10.0**places + 2 * DOUBLE * np.abs(values)
    return bool((np.abs(values.astype(np.float32) - values) <= slack).all())
