"""generate, tune, the stubs and the manual."""

import ast
import json
import re
from pathlib import Path

import kgen
import numpy as np
import pyopencl.array as cla
import pytest


def test_generate_takes_parameters_and_names_a_wrong_one():
    source = kgen.generate("ger", np.complex128, WGS1=8, wpt=4)
    assert source.parameters["WPT"] == 4 and "#define WGS1 8\n" in source.text
    assert source.kernel.scalar_dtypes[:4] == [np.int32, np.int32, np.complex128, None]
    assert source.kernel.global_size(max1=100, max2=1) == (32, source.parameters["WGS2"])
    assert "__global__" in kgen.generate("ger", target="cuda").text
    assert kgen.families()["ger"].parameters["WPT"].default == kgen.generate("ger").parameters["WPT"]
    with pytest.raises(kgen.ParameterError, match="did you mean WPT"):
        kgen.generate("ger", WTP=2)
    with pytest.raises(kgen.ArgumentError, match="n is 33"):
        kgen.generate("transpose").kernel.global_size(n=33, ld=36)


def test_tune_shows_progress_and_keeps_its_result(queue, tmp_path):
    lines, file = [], tmp_path / "my tuning.json"
    best = kgen.tune("matmul", (8, 16, 4), variant="NT", device=queue, budget=0.01, file=file, progress=lines.append)
    assert lines[0].startswith("Tuning gemm float 16x8x4 TN on " + queue.device.name.strip())
    assert best.seconds > 0 and best.family in file.read_text()
    assert kgen.generate(best.family, **best.parameters).parameters.items() >= best.parameters.items()
    a, b = (cla.to_device(queue, np.ones((rows, 4), np.float32)) for rows in (8, 16))
    kgen.matmul(a, b.T)
    assert kgen.last_choice(queue)[0] == best.family

    # A family that no untuned call takes shows that the entry is the one for this product.
    tuning = json.loads(file.read_text())
    tuning["entries"][0].update(family="gemm-direct", settings={}, seconds=1e-12)
    file.write_text(json.dumps(tuning))
    kgen.use_tuning(file)
    assert (kgen.matmul(a, b.T, alpha=2).get() == 8).all()
    assert kgen.last_choice(queue)[0] == "gemm-direct"


def test_tune_names_what_is_wrong_before_it_searches(tmp_path):
    with pytest.raises(kgen.ArgumentError, match="unknown routine 'gevm'"):
        kgen.tune("gevm")
    (tmp_path / "broken.json").write_text("{")
    with pytest.raises(kgen.FileError, match="broken.json: it is not valid"):
        kgen.tune("gemv", file=tmp_path / "broken.json")


def test_the_stub_matches_the_extension():
    stub = ast.parse(Path(kgen.__file__).with_name("_core.pyi").read_text())
    stated = {node.name: len(node.args.posonlyargs) for node in stub.body if isinstance(node, ast.FunctionDef)}
    assert stated == {name: len(re.findall(r"\barg\d*:", value.__doc__)) for name, value in vars(kgen._core).items()
                      if type(value).__name__ == "nb_func"}


def test_the_manual(queue, monkeypatch):
    monkeypatch.setattr("pyopencl.create_some_context", lambda: queue.context)
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    blocks = re.findall(r"```python tested\n(.*?)```", page, re.DOTALL)
    assert len(blocks) == 2
    exec("".join(blocks), {})  # noqa: S102
