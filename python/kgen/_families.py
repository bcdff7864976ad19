"""The sources of kgen's families of kernels, for a host program of your own."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike
from pyopencl import CommandQueue, Device

from kgen import _core
from kgen._errors import ParameterError

_PRECISIONS = {"float32": "s", "float64": "d", "complex64": "c", "complex128": "z", "float16": "h", "bfloat16": "b"}
_DTYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4", "long": "i8",
           "ulong": "u8", "half": "f2", "float": "f4", "double": "f8", "cfloat": "c8", "cdouble": "c16"}


@dataclass(frozen=True)
class Parameter:
    name: str
    meaning: str
    default: int
    candidates: list[int]
    #: Names for the candidates, if they have any.
    labels: list[str]
    #: False if other values are allowed too.
    only_candidates: bool
    #: False if it describes the problem, and not how to solve it.
    tuned: bool


@dataclass(frozen=True)
class Family:
    name: str
    summary: str
    dtypes: tuple[str, ...]
    parameters: dict[str, Parameter]


@dataclass(frozen=True)
class Argument:
    name: str
    kind: Literal["scalar", "global_buffer", "constant_buffer", "local_memory", "image", "sampler"]
    #: The scalar's type, or the element's, as in "float4".
    type: str
    bytes: int
    writable: bool

    @property
    def dtype(self) -> np.dtype[Any] | None:
        """That of one lane, if NumPy has it."""
        code = _DTYPES.get(re.sub(r"\d+$", "", self.type))
        return np.dtype(code) if code else None


@dataclass(frozen=True)
class Kernel:
    name: str
    arguments: tuple[Argument, ...]
    #: None if any will do.
    local_size: tuple[int, ...] | None
    #: The global size in C, one formula a dimension.
    formulas: tuple[str, ...]
    #: What the sizes must meet.
    conditions: tuple[str, ...]
    local_bytes: int
    _evaluate: Callable[[dict[str, int]], list[int]] = field(repr=False, compare=False)

    def global_size(self, **sizes: int) -> tuple[int, ...]:
        """The work-items for these values of the names in `formulas`. Raises ArgumentError if a condition fails."""
        return tuple(self._evaluate(sizes))

    @property
    def scalar_dtypes(self) -> list[np.dtype[Any] | None]:
        """For `pyopencl.Kernel.set_scalar_arg_dtypes`."""
        return [argument.dtype if argument.kind == "scalar" else None for argument in self.arguments]


@dataclass(frozen=True)
class Source:
    text: str = field(repr=False)
    build_options: str
    kernels: tuple[Kernel, ...]
    #: All of them, the defaults too.
    parameters: dict[str, int]
    extensions: tuple[str, ...]

    @property
    def kernel(self) -> Kernel:
        """The only one."""
        if len(self.kernels) != 1:
            raise ParameterError("choose one of the source's kernels: " + ", ".join(k.name for k in self.kernels))
        return self.kernels[0]


def precision_of(dtype: DTypeLike) -> str:
    """Its BLAS letter. A string that NumPy does not know is left for kgen to read."""
    try:
        # To NumPy, the letters h and b are integers.
        name = dtype if isinstance(dtype, str) and dtype in _PRECISIONS.values() else np.dtype(dtype).name
    except TypeError:
        name = str(dtype)
    return _PRECISIONS.get(name, name)


def device_of(device: Device | CommandQueue) -> Device:
    found = device.device if isinstance(device, CommandQueue) else device
    if not isinstance(found, Device):
        raise TypeError(f"device must be a pyopencl.Device or CommandQueue, not {type(device).__name__}")
    return found


def families() -> dict[str, Family]:
    """All that `generate` knows, by name."""
    names = {letter: name for name, letter in _PRECISIONS.items()}
    return {
        each["name"]: Family(each["name"], each["summary"], tuple(names.get(p, p) for p in each["precisions"]),
                             {p["name"]: Parameter(**p) for p in each["parameters"]})
        for each in json.loads(_core.families_json())
    }


def generate(name: str, dtype: DTypeLike | None = None, *, device: Device | CommandQueue | None = None,
             target: Literal["opencl", "cuda", "hip"] = "opencl", **parameters: int | str) -> Source:
    """A family's source and launch sizes. With a `device`, it is printed to suit that device's compiler."""
    generated = _core.Generated(name, [] if dtype is None else [precision_of(dtype)],
                                {key: str(value) for key, value in parameters.items()},
                                0 if device is None else device_of(device).int_ptr, target)
    source = json.loads(generated.json)
    kernels = tuple(
        Kernel(entry["name"], tuple(Argument(**argument) for argument in entry["arguments"]),
               tuple(entry["work_group"][:len(entry["global_size"]) or 3]) if entry["work_group"] else None,
               tuple(entry["global_size"]), tuple(entry["conditions"]), entry["local_bytes"],
               partial(generated.global_size, index))
        for index, entry in enumerate(source["entries"]))
    return Source(source["source"], source["build_options"], kernels, source["parameters"], tuple(source["extensions"]))
