"""New arrays for results."""

from typing import Any

import numpy as np
from pyopencl import CommandQueue
from pyopencl.array import Array


def new_array(like: Array, queue: CommandQueue, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    """A row-major array from the allocator of `like`.

    This is the way in which PyOpenCL's own operators make theirs: checking the shape would take longer than the call.
    """
    strides: tuple[int, ...] = ()
    size = 1
    for length in reversed(shape):
        strides = ((size or 1) * dtype.itemsize, *strides)
        size *= length
    return Array(None, shape, dtype, "C", like.allocator, None, 0, strides,
                 _fast=True, _size=size, _context=like.context, _queue=queue)
