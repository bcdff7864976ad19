"""Matrix products, BLAS, attention and generated kernels for PyOpenCL's arrays."""

from kgen._core import version as __version__
from kgen._errors import ArgumentError, BuildError, DeviceError, Error, FileError, ParameterError
from kgen._families import Argument, Family, Kernel, Parameter, Source, families, generate
from kgen._routines import (
    asum,
    attention,
    axpy,
    copy,
    dot,
    dotc,
    iamax,
    iamin,
    imax,
    imin,
    matmul,
    nrm2,
    release,
    rot,
    rotg,
    rotm,
    rotmg,
    scal,
    solve_triangular,
    sum,
    swap,
)
from kgen._tuning import Tuned, last_choice, tune, use_tuning

__all__ = [
    "Argument", "ArgumentError", "BuildError", "DeviceError", "Error", "Family", "FileError", "Kernel", "Parameter",
    "ParameterError", "Source", "Tuned", "__version__", "asum", "attention", "axpy", "copy", "dot", "dotc", "families",
    "generate", "iamax", "iamin", "imax", "imin", "last_choice", "matmul", "nrm2", "release", "rot", "rotg", "rotm",
    "rotmg", "scal", "solve_triangular", "sum", "swap", "tune", "use_tuning",
]
