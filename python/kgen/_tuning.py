"""The tuner. It forks, which no driver survives, so it runs as a program of its own."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from numpy.typing import DTypeLike
from pyopencl import CommandQueue, Device

from kgen import _core
from kgen._errors import ArgumentError, Error, FileError
from kgen._families import device_of, precision_of

_TUNER = Path(_core.__file__).with_name("kgen-tune")


@dataclass(frozen=True)
class Tuned:
    """The winner: `generate(family, dtype, **parameters)` gives its source."""

    family: str
    parameters: dict[str, int]
    seconds: float
    #: The tuner's report, with the untuned time.
    summary: str


def use_tuning(file: str | os.PathLike[str]) -> None:
    """Later calls use the entries of this file, which is kgen's or one of CLBlast's tuners'."""
    _core.use_tuning(os.fspath(file), False)


def last_choice(queue: CommandQueue) -> tuple[str, dict[str, int]]:
    """The family and the parameters of the main kernel of the queue's latest call."""
    if not isinstance(queue, CommandQueue):
        raise TypeError(f"queue must be a pyopencl.CommandQueue, not {type(queue).__name__}")
    return _core.last_choice(queue)


def tune(routine: str, shape: int | Sequence[int] | None = None, dtype: DTypeLike = "float32", *,
         device: Device | CommandQueue | str | None = None, budget: float = 60, variant: str = "",
         kernel: bool = False, file: str | os.PathLike[str] | None = None,
         progress: bool | Callable[[str], object] = True, **parameters: int | str) -> Tuned:
    """Looks for the fastest kernel for `budget` seconds. Later calls use it, and it is added to `file`.

    `routine` is "matmul", with the shape (m, n, k) of row-major arrays, or whatever kgen-tune takes. `progress` goes
    to standard error, or a line at a time to a function. Ctrl-C keeps the best so far, and is then raised.
    """
    sizes = [] if shape is None else list(shape) if isinstance(shape, Sequence) else [shape]
    if routine == "matmul":  # a row-major product is the column-major one of the transposes
        routine, sizes, variant = "gemm", sizes[1::-1] + sizes[2:], variant[::-1]
    words = [f"--precision={precision_of(dtype)}", f"--budget={budget}"]
    if sizes:
        words.append("--shape=" + "x".join(map(str, sizes)))
    if variant:
        words.append(f"--variant={variant}")
    if kernel:
        words.append("--kernel")
    if device is not None:
        words.append(f"--device={_selector(device)}")
    if file is not None:
        _require_usable(Path(file))
    show = progress if callable(progress) else _print if progress else None

    with TemporaryDirectory() as folder:
        output = Path(folder, "tuning.json")
        try:
            report = _run([*words, f"--output={output}", routine, *(f"{k}={v}" for k, v in parameters.items())], show)
        finally:
            if output.exists():
                _core.use_tuning(str(output), True)
                if file is not None:
                    _run([f"--merge={output}", f"--output={os.fspath(file)}"], None)
        best = json.loads(output.read_text(encoding="utf-8"))["entries"][0]
    return Tuned(best["family"], best["settings"], best["seconds"], report.rpartition("\n  kept in")[0])


def _selector(device: Device | CommandQueue | str) -> str:
    if isinstance(device, str):
        return device
    found = device_of(device)
    return "\n".join(name.strip() for name in (found.name, found.vendor, found.platform.name))


def _require_usable(file: Path) -> None:
    """Before the search, and not after it."""
    if not os.access(file.parent, os.W_OK):
        raise FileError(f"{file}: its folder cannot be written")
    if file.exists():
        use_tuning(file)


def _print(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def _run(words: list[str], show: Callable[[str], object] | None) -> str:
    """Returns what the tuner printed as its result."""
    cause = ""
    # Python's copy of the environment, since the OpenCL loader that comes with CUDA cuts OCL_ICD_FILENAMES short.
    with subprocess.Popen([_TUNER, *words], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          encoding="utf-8", errors="replace", env=os.environ) as tuner:
        assert tuner.stdout is not None and tuner.stderr is not None
        try:
            for line in tuner.stderr:
                if cause or line.startswith("kgen-tune: "):
                    cause += line
                elif show is not None:
                    show(line.rstrip("\n"))
        except BaseException:
            tuner.send_signal(signal.SIGINT)
            tuner.communicate()
            raise
        report = tuner.stdout.read()
    if tuner.returncode == 2:
        raise ArgumentError(cause.removeprefix("kgen-tune: ").strip())
    if tuner.returncode != 0:
        raise Error(f"the tuner ended with status {tuner.returncode}")
    return report
