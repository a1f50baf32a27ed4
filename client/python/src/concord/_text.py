"""Columns of text that are really numbers."""

import re
from typing import Any

import numpy as np

from concord._errors import InvalidInput

_SAMPLE_CELLS = 1000


def spelled_numbers(cells: Any, column: str) -> Any:
    """Return the numbers in an array of str, where "" is missing, or None if it is text.

    NumPy and pandas make text of a whole column for one stray word. Text is no feature, so that must not pass in silence.
    """
    present = cells != ""
    sample = cells[present][:_SAMPLE_CELLS].tolist()
    words = [cell for cell in sample if not _is_number(cell)]
    few = 10 * len(words) <= len(sample) or (2 * len(words) < len(sample) and len(set(words)) <= 2)
    if not few or any(re.match(r"0\d", cell) for cell in sample):  # codes such as 01005
        return None
    numbers = np.full(len(cells), np.nan)
    try:
        numbers[present] = cells[present].astype(np.float64)
    except ValueError:
        row = next(row for row in np.flatnonzero(present) if not _is_number(cells[row]))
        raise InvalidInput(
            f"item {row + 1} has {str(cells[row])!r:.80} in {column}, which otherwise holds numbers: "
            "mend it, or name the column in drop or categorical"
        ) from None
    return numbers


def _is_number(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return "_" not in cell  # float takes 1_2 for twelve
