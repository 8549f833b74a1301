"""Reading the numbers that users' code returns, and writing them for people."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

FLOAT32, FLOAT64 = 2.0**-24, 2.0**-53  # unit roundoffs


def as_array(result: Any) -> NDArray[Any]:
    """`result` as an array of real numbers, also if it is a tensor that tracks gradients."""
    if hasattr(result, "detach"):
        result = result.detach().cpu()
    array = np.asarray(result)
    if array.dtype.kind not in "fiub":
        raise TypeError(f"{type(result).__name__} does not hold real numbers")
    return array


def plain(value: Any, digits: int = 6) -> str:
    """A number, a flag or an array of them on one line, with long arrays cut short."""
    if np.ndim(value):
        shown = [plain(each, digits) for each in value[:8]]
        return f"[{', '.join(shown)}{f', … ({len(value)})' if len(value) > 8 else ''}]"
    return str(bool(value)) if isinstance(value, bool | np.bool_) else f"{value + 0:.{digits}g}"
