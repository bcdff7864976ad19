"""Seeded random views, with NumPy as the oracle."""

import kgen
import numpy as np
import pyopencl.array as cla
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from views import SWEEP, TRIALS, Twin, dtypes, random, random_view


def size(rng):
    return int(rng.choice([0, 1, 1, 2, 3, 5, 7, 7, 7, 9, 9, 9] + [33, 70] * SWEEP))


def batches(rng):
    """Two shapes that broadcast."""
    whole = rng.integers(1, 4, rng.choice([0, 0, 0, 1, 1, 2]))
    return [tuple(n if rng.random() < 0.7 else 1 for n in whole[rng.choice([0, 0, 1]):]) for _ in range(2)]


def wide(array):
    return array.astype(np.result_type(array, np.float64))


@pytest.mark.parametrize("dtype", dtypes("float32"))
def test_matmul(queue, rng, dtype):
    for _ in range(3 * TRIALS):
        m, n, k = size(rng), size(rng), size(rng)
        left, right = batches(rng)
        a = random_view(queue, rng, random(rng, (*left, m, k) if rng.random() < 0.9 else k, dtype), True)
        b = random_view(queue, rng, random(rng, (*right, k, n) if rng.random() < 0.9 else k, dtype), True)
        product = np.asarray(wide(a.host) @ wide(b.host))
        assert_array_equal(kgen.matmul(a.device, b.device).get(), product.astype(dtype), strict=True)
        out = random_view(queue, rng, random(rng, product.shape, dtype))
        beta = rng.choice([0, -1])
        kgen.matmul(a.device, b.device, out.device, alpha=2, beta=beta)
        out.host[...] = 2 * product + beta * out.host
        out.check()


def test_matmul_onto_its_own_factor(queue, rng):
    a = Twin(queue, random(rng, (9, 9), "float32"))
    kgen.matmul(a.device, a.device.T, a.device, beta=1)
    a.host[...] = a.host @ a.host.T + a.host
    a.check()


@pytest.mark.parametrize("dtype", dtypes("complex64"))
def test_solve_triangular(queue, rng, dtype):
    for _ in range(TRIALS):
        n, lower, unit, trans = size(rng), rng.random() < 0.5, rng.random() < 0.3, str(rng.choice(list("NTC")))
        left, right = batches(rng)
        a = random_view(queue, rng, (random(rng, (*left, n, n), dtype) / 64 + 2 * np.eye(n)).astype(dtype))
        b = random_view(queue, rng, random(rng, (*right, n, size(rng)) if rng.random() < 0.8 else n, dtype), True)
        matrix = np.tril(wide(a.host)) if lower else np.triu(wide(a.host))
        matrix = np.where(np.eye(n, dtype=bool) & unit, 1, matrix)
        matrix = {"N": matrix, "T": matrix.swapaxes(-1, -2), "C": matrix.swapaxes(-1, -2).conj()}[trans]
        expected = np.linalg.solve(matrix, wide(b.host))
        out = random_view(queue, rng, random(rng, expected.shape, dtype))
        for place in [None, out.device] + [b.device] * (b.host.shape == expected.shape and b.host.flags.writeable):
            x = kgen.solve_triangular(a.device, b.device, trans, lower, unit, out=place)
            assert_allclose(kgen.copy(x).get(), expected, atol=40 * np.finfo(dtype).eps)


def any_shape(rng):
    return tuple(min(size(rng), 33) for _ in range(rng.choice([0, 1, 1, 1, 2, 2, 3])))


@pytest.mark.parametrize("dtype", dtypes("complex64"))
def test_updates_of_vectors(queue, rng, dtype):
    for _ in range(TRIALS):
        shape = any_shape(rng)
        x, y = (random_view(queue, rng, random(rng, shape, dtype)) for _ in range(2))
        z = random_view(queue, rng, random(rng, shape, dtype), True)
        kgen.axpy(2, z.device, y.device)
        y.host += 2 * z.host
        kgen.scal(-3, x.device)
        x.host *= -3
        kgen.rot(x.device, y.device, 2, -1)
        x.host[...], y.host[...] = 2 * x.host - y.host, 2 * y.host + x.host
        kgen.swap(x.device, y.device)
        x.host[...], y.host[...] = y.host.copy(), x.host.copy()
        x.check()
        y.check()
        kgen.copy(z.device, y.device)
        y.host[...] = z.host
        y.check()


def test_vectors_in_one_buffer(queue, rng):
    a = Twin(queue, random(rng, (7, 7), "complex64"))
    kgen.axpy(1j, a.device[:-1], a.device[1:])
    a.host[1:] += 1j * a.host[:-1]
    kgen.copy(a.device.T, a.device)
    a.host[...] = a.host.T.copy()
    kgen.swap(a.device[:, 0], a.device[::-1, 3])
    a.host[:, 0], a.host[::-1, 3] = a.host[::-1, 3].copy(), a.host[:, 0].copy()
    a.check()
    with pytest.raises(kgen.ArgumentError, match="swap: y shares elements with x"):
        kgen.swap(a.device[0, :-1], a.device[0, 1:])


@pytest.mark.parametrize("dtype", dtypes("complex64"))
def test_reductions(queue, rng, dtype):
    for _ in range(TRIALS):
        shape = any_shape(rng)
        x, y = (random_view(queue, rng, random(rng, shape, dtype), True) for _ in range(2))
        u, v = wide(x.host), wide(y.host)
        magnitudes = abs(u.real) + abs(u.imag)
        for found, expected in [(kgen.dot(x.device, y.device), (u * v).sum().astype(dtype)),
                                (kgen.dotc(x.device, y.device), np.vdot(u, v).astype(dtype)),
                                (kgen.sum(x.device), u.sum().astype(dtype)),
                                (kgen.asum(x.device), magnitudes.sum().astype(x.host.real.dtype))]:
            assert_array_equal(found.get(), expected, strict=True)
        assert_allclose(kgen.nrm2(x.device).get(), np.linalg.norm(u.ravel()), rtol=4 * np.finfo(dtype).eps)
        if u.size:
            assert [routine(x.device).get() for routine in (kgen.iamax, kgen.iamin, kgen.imax, kgen.imin)] == [
                magnitudes.argmax(), magnitudes.argmin(), u.real.argmax(), u.real.argmin()]


def test_rotations_clear_an_element(queue):
    numbers = cla.to_device(queue, np.float32([3, 4, 0, 0]))
    kgen.rotg(*(numbers[i] for i in range(4)))
    assert_allclose(numbers.get()[[0, 2, 3]], [5, 0.6, 0.8], rtol=1e-6)
    numbers, pair = cla.to_device(queue, np.float32([1, 1, 3, 4])), cla.to_device(queue, np.float32([3, 4]))
    param = cla.to_device(queue, np.zeros(10, np.float32))[::2]
    kgen.rotmg(*(numbers[i] for i in range(4)), param)
    kgen.rotm(pair[0], pair[1], param)
    assert_allclose(pair.get() * np.sqrt(numbers.get()[:2]), [5, 0], atol=1e-6)


def test_attention(queue, rng):
    for _ in range(TRIALS // 4):
        rank, batch, key_heads = rng.integers(2, 5), rng.integers(1, 3), rng.integers(1, 3)
        queries, keys, causal = 5, 9, rng.random() < 0.5
        q = random_view(queue, rng, random(rng, (batch, 2 * key_heads, queries, 16)[-rank:], "float16") / 2)
        k, v = (random_view(queue, rng, random(rng, (batch, key_heads, keys, 16)[-rank:], "float16"), True) for _ in "kv")
        all_k, all_v = (np.repeat(wide(t.host), 2, -3) if rank > 2 else wide(t.host) for t in (k, v))
        weights = np.exp(wide(q.host) @ all_k.swapaxes(-1, -2) / 4)
        weights *= np.tri(queries, keys, keys - queries) if causal else 1
        expected = weights / weights.sum(-1, keepdims=True) @ all_v
        for out in None, random_view(queue, rng, q.host).device, q.device:
            found = kgen.attention(q.device, k.device, v.device, out, causal=causal)
            assert_allclose(kgen.copy(found).get(), expected, atol=5e-3)
