"""The routines on PyOpenCL's arrays. Each takes any view, enqueues its work and returns."""

from typing import Literal

from pyopencl import CommandQueue
from pyopencl.array import Array

from kgen import _core
from kgen._errors import ArgumentError

_OPS = {0: 0, "N": 0, 1: 1, "T": 1, 2: 2, "C": 2}


def matmul(a: Array, b: Array, out: Array | None = None, *, alpha: complex = 1, beta: complex = 0,
           queue: CommandQueue | None = None) -> Array:
    """alpha * (a @ b) + beta * out, by NumPy's rules for vectors and batches."""
    return _core.matmul(a, b, out, alpha, beta, queue)


def solve_triangular(a: Array, b: Array, trans: Literal[0, 1, 2, "N", "T", "C"] = 0, lower: bool = False,
                     unit_diagonal: bool = False, overwrite_b: bool = False, *, out: Array | None = None,
                     queue: CommandQueue | None = None) -> Array:
    """The x for which a @ x is b, with SciPy's arguments. A singular `a` gives infinities, not an exception."""
    if trans not in _OPS:
        raise ArgumentError(f"solve_triangular: trans is {trans!r}, but must be 'N', 'T' or 'C', or 0, 1 or 2")
    if overwrite_b and out is None:
        out = b
    return _core.solve_triangular(a, b, out, _OPS[trans], bool(lower), bool(unit_diagonal), queue)


def attention(q: Array, k: Array, v: Array, out: Array | None = None, *, causal: bool = False,
              keys_before: int | None = None, keys_after: int | None = None, scale: float | None = None,
              queue: CommandQueue | None = None) -> Array:
    """softmax(scale * q @ k.T) @ v for each head, in float16 or bfloat16.

    The axes are [[batch,] heads,] length, head size. The last query lines up with the last key.
    """
    return _core.attention(q, k, v, out, bool(causal), keys_before, keys_after, scale, queue)


def axpy(alpha: complex, x: Array, y: Array, *, queue: CommandQueue | None = None) -> Array:
    """y += alpha * x. Returns y."""
    _core.axpy(alpha, x, y, queue)
    return y


def scal(alpha: complex, x: Array, *, queue: CommandQueue | None = None) -> Array:
    """x *= alpha. Returns x."""
    _core.scal(alpha, x, queue)
    return x


def copy(x: Array, y: Array | None = None, *, queue: CommandQueue | None = None) -> Array:
    """Copies x to y, or to a new contiguous array, and returns that."""
    return _core.copy(x, y, queue)


def swap(x: Array, y: Array, *, queue: CommandQueue | None = None) -> None:
    """Exchanges the elements of x and y."""
    _core.swap(x, y, queue)


def rot(x: Array, y: Array, c: float, s: float, *, queue: CommandQueue | None = None) -> None:
    """x, y = c * x + s * y, c * y - s * x."""
    _core.rot(x, y, c, s, queue)


def rotg(a: Array, b: Array, c: Array, s: Array, *, queue: CommandQueue | None = None) -> None:
    """Sets c and s to the rotation that turns (a, b) into (r, 0), and a to r. Each is one element, and c is real."""
    _core.rotg(a, b, c, s, queue)


def rotm(x: Array, y: Array, param: Array, *, queue: CommandQueue | None = None) -> None:
    """Applies the modified rotation that the five elements of `param` describe."""
    _core.rotm(x, y, param, queue)


def rotmg(d1: Array, d2: Array, x1: Array, y1: Array, param: Array, *, queue: CommandQueue | None = None) -> None:
    """Sets `param` to the modified rotation that clears y1, and updates d1, d2 and x1. Each of those is one element."""
    _core.rotmg(d1, d2, x1, y1, param, queue)


def dot(x: Array, y: Array, out: Array | None = None, *, queue: CommandQueue | None = None) -> Array:
    """The sum of x * y."""
    return _core.reduce("dot", x, y, out, queue)


def dotc(x: Array, y: Array, out: Array | None = None, *, queue: CommandQueue | None = None) -> Array:
    """The sum of conj(x) * y."""
    return _core.reduce("dotc", x, y, out, queue)


def nrm2(x: Array, out: Array | None = None, *, queue: CommandQueue | None = None) -> Array:
    """The Euclidean norm. No square overflows on the way."""
    return _core.reduce("nrm2", x, None, out, queue)


def asum(x: Array, out: Array | None = None, *, queue: CommandQueue | None = None) -> Array:
    """The sum of abs(x.real) + abs(x.imag)."""
    return _core.reduce("asum", x, None, out, queue)


def sum(x: Array, out: Array | None = None, *, queue: CommandQueue | None = None) -> Array:
    """The sum of the elements."""
    return _core.reduce("sum", x, None, out, queue)


def iamax(x: Array, out: Array | None = None, *, queue: CommandQueue | None = None) -> Array:
    """The flat index of the first element with the greatest abs(x.real) + abs(x.imag), as a uint32."""
    return _core.reduce("iamax", x, None, out, queue)


def iamin(x: Array, out: Array | None = None, *, queue: CommandQueue | None = None) -> Array:
    """`iamax` for the least."""
    return _core.reduce("iamin", x, None, out, queue)


def imax(x: Array, out: Array | None = None, *, queue: CommandQueue | None = None) -> Array:
    """The flat index of the first element with the greatest real part, as a uint32."""
    return _core.reduce("imax", x, None, out, queue)


def imin(x: Array, out: Array | None = None, *, queue: CommandQueue | None = None) -> Array:
    """`imax` for the least."""
    return _core.reduce("imin", x, None, out, queue)


def release() -> None:
    """Lets go of the queues, contexts, kernels and scratch memory that kgen keeps between calls."""
    _core.release()
