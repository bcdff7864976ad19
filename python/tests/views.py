"""The same view of the same bytes, for NumPy and for PyOpenCL."""

import os

import numpy as np
import pyopencl as cl
from pyopencl.array import Array

SWEEP = os.environ.get("KGEN_SWEEP") == "1"
TRIALS = 400 if SWEEP else 40


def dtypes(*quick):
    """Each costs the driver several builds, so only a sweep takes all."""
    return ["float32", "float64", "complex64", "complex128", "float16"] if SWEEP else list(quick)


def random(rng, shape, dtype):
    """Small whole numbers, so that sums are exact in any order."""
    values = rng.integers(-3, 4, shape)
    return np.asarray(values + 1j * rng.integers(-3, 4, shape) if np.dtype(dtype).kind == "c" else values).astype(dtype)


class Twin:
    """Bytes on the host and on the device. Change a host view as the routine should, then call `check`."""

    def __init__(self, queue, array, skew=0):
        self.queue = queue
        self.bytes = np.full(skew + array.nbytes + 1, 0x5A, np.uint8)
        self.host = self.bytes[skew:-1].view(array.dtype).reshape(array.shape)
        self.host[...] = array
        self.events = []
        self.buffer = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=self.bytes)

    def on_device(self, view):
        offset = view.ctypes.data - self.bytes.ctypes.data
        return Array(self.queue, view.shape, view.dtype, data=self.buffer, offset=offset, strides=view.strides,
                     events=self.events)

    @property
    def device(self):
        return self.on_device(self.host)

    def check(self):
        """All of the buffer, so that a write outside the view shows."""
        found = np.empty_like(self.bytes)
        cl.enqueue_copy(self.queue, found, self.buffer, wait_for=self.events)
        offset = self.host.ctypes.data - self.bytes.ctypes.data
        view = np.ndarray(self.host.shape, self.host.dtype, found, offset if self.host.size else 0, self.host.strides)
        np.testing.assert_array_equal(view, self.host)
        view[...] = self.host  # the two zeros are equal
        np.testing.assert_array_equal(found, self.bytes)


def random_view(queue, rng, values, may_repeat=False):
    """A view that holds `values`: transposed, sliced, stepped, reversed and misaligned, each by chance."""
    shape = values.shape
    order = rng.permutation(len(shape)) if rng.random() < 0.5 else np.arange(len(shape))
    steps = rng.choice([1, 1, 1, 1, 1, 2, 3, -1, -2], len(shape))
    starts = rng.choice([0, 0, 1, 2], len(shape))
    sides = [start + n * abs(step) for n, start, step in zip(shape, starts, steps)]
    whole = random(rng, [sides[axis] for axis in order], values.dtype)
    twin = Twin(queue, whole, skew=int(rng.random() < 0.08) * (1 if SWEEP else values.dtype.itemsize // 2))
    view = twin.host.transpose(np.argsort(order))
    view = view[(*(slice(start, None) for start in starts), ...)][(*(slice(None, None, step) for step in steps), ...)]
    view[...] = values
    cl.enqueue_copy(queue, twin.buffer, twin.bytes)
    if may_repeat and values.size and shape and rng.random() < 0.1:
        view = np.broadcast_to(view[:1], shape)
    twin.host = view
    return twin
