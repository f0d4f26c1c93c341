"""Names for the arrays and shapes that all of vision shares."""

from typing import Any

import numpy.typing as npt

Image = npt.NDArray[Any]  # rows x columns x 3, uint8, in OpenCV's blue-green-red order, unless its name says grey
Array = npt.NDArray[Any]
Point = tuple[float, float]  # x, y in pixels
Box = tuple[int, int, int, int]  # left, top, width, height in pixels
Rgb = tuple[int, int, int]
