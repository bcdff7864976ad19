"""Events, queues, memory and refusals."""

import time

import kgen
import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pyopencl.tools
import pytest
from numpy.testing import assert_array_equal


def ones(queue, *shape, dtype="float32", **options):
    return cla.to_device(queue, np.ones(shape, dtype), **options)


def test_a_call_waits_for_its_arrays_and_never_blocks(context, queue):
    a, b = ones(queue, 9, 9), ones(queue, 9, 9)
    kgen.matmul(a[::-1], b).finish()  # builds the kernels
    gate = cl.UserEvent(context)
    other = cl.CommandQueue(context)
    a.add_event(cl.enqueue_fill_buffer(other, a.data, np.float32(2), 0, a.nbytes, wait_for=[gate]))
    other.flush()
    try:
        products = [kgen.matmul(a[::-1], b) for _ in range(20)]
        queue.flush()
        time.sleep(0.05)
        status = products[0].events[-1].command_execution_status
    finally:
        gate.set_status(cl.command_execution_status.COMPLETE)
    assert status != cl.command_execution_status.COMPLETE
    assert a.events == b.events == products[-1].events
    assert_array_equal(products[-1].with_queue(other).get(), np.full((9, 9), 18))


def test_an_out_of_order_queue(context):
    if not context.devices[0].queue_properties & cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE:
        pytest.skip("the device has no out-of-order queue")
    queue = cl.CommandQueue(context, properties=cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE)
    a, twice = ones(queue, 9, 9), cla.to_device(queue, 2 * np.eye(9, dtype="float32"))
    for _ in range(20):
        kgen.matmul(twice, a[::-1], a)
    assert_array_equal(a.get(), np.full((9, 9), 2.0**20))


def test_a_result_comes_from_the_allocator_of_the_first_array(queue):
    pool = pyopencl.tools.MemoryPool(pyopencl.tools.ImmediateAllocator(queue))
    a = ones(queue, 9, 9, allocator=pool).with_queue(None)
    product = kgen.matmul(a, a, queue=queue)
    assert pool.active_blocks == 2
    assert product.flags.c_contiguous and product.get()[0, 0] == 9


def test_a_context_is_let_go_once_its_queue_is_dropped(context, queue):
    for step in kgen.release, lambda: kgen.copy(ones(queue, 0)):
        own = cl.Context(context.devices)
        before = own.reference_count
        kgen.copy(ones(cl.CommandQueue(own), 0))
        assert own.reference_count > before
        step()
        deadline = time.monotonic() + 10  # a driver's own thread may hold the queue a little longer
        while own.reference_count > before and time.monotonic() < deadline:
            time.sleep(0.01)
        assert own.reference_count == before


def test_a_mismatch_is_named(context, queue):
    a, half = ones(queue, 3, 4), ones(queue, 2, 3, 8, dtype="float16")
    foreign = ones(cl.CommandQueue(cl.Context(context.devices)), 4, 3)
    read_only = cla.Array(queue, (3, 4), "float32", data=cl.Buffer(context, cl.mem_flags.READ_ONLY, 48))

    def strided(*strides):
        return cla.Array(queue, (3, 4), "float32", data=a.data, strides=strides)

    for call, kind, message in [
        (lambda: kgen.matmul(a, a), ValueError, "matmul: a is (3, 4) and b is (3, 4), but the inner sizes 4 and 3"),
        (lambda: kgen.matmul(a, a.T, a), ValueError, "out is (3, 4), but the result is (3, 3)"),
        (lambda: kgen.matmul(ones(queue, 2, 3, 3), ones(queue, 3, 3, 3)), ValueError, "batches do not broadcast"),
        (lambda: kgen.matmul(a, a.T, beta=1), ValueError, "beta multiplies out, which is not given"),
        (lambda: kgen.matmul(a, a.T, alpha=1j), ValueError, "alpha is complex, but the arrays are real"),
        (lambda: kgen.matmul(a, foreign), ValueError, "b is a buffer of another context"),
        (lambda: kgen.matmul(a, np.ones(4)), TypeError, "b must be a pyopencl.array.Array, not ndarray"),
        (lambda: kgen.matmul(None, a), TypeError, "a must be a pyopencl.array.Array, not NoneType"),
        (lambda: kgen.matmul(a, ones(queue, 4, dtype="float64")), TypeError, "b is float64, but a is float32"),
        (lambda: kgen.axpy(a[0, 0], a, a), TypeError, "alpha must be a number, not pyopencl.array.Array"),
        (lambda: kgen.attention(half, half, half, keys_before=0.5), TypeError, "keys_before must be an integer, not float"),
        (lambda: kgen.sum(ones(queue, 4, dtype="int32")), TypeError, "x is int32, but must be float16"),
        (lambda: kgen.sum(ones(queue, 4, dtype=">f4")), TypeError, "x is >f4"),
        (lambda: kgen.sum(a.with_queue(None)), ValueError, "x has no queue"),
        (lambda: kgen.sum(a, queue=context), TypeError, "queue must be a pyopencl.CommandQueue"),
        (lambda: kgen.sum(strided(-16, 4)), ValueError, "x reaches from byte -32 to 16, but its buffer has 48"),
        (lambda: kgen.sum(strided(2**62, 4)), ValueError, "past the limit"),
        (lambda: kgen.scal(2, strided(0, 4)), ValueError, "its elements may overlap"),
        (lambda: kgen.scal(2, read_only), ValueError, "x is written, but its buffer is read-only"),
        (lambda: kgen.axpy(2, a, a.T), ValueError, "x is (3, 4), but y is (4, 3)"),
        (lambda: kgen.iamax(a[:0]), ValueError, "there is no element to find"),
        (lambda: kgen.solve_triangular(a, a), ValueError, "a is (3, 4), which is not square"),
        (lambda: kgen.attention(a, a, a), TypeError, "q is float32, but must be float16 or bfloat16"),
        (lambda: kgen.attention(half[:1], half, half), ValueError, "the heads of k must divide those of q"),
    ]:
        with pytest.raises(kind) as caught:
            call()
        assert message in str(caught.value)
    assert_array_equal(a.get(), np.ones((3, 4)))
