import os

import numpy as np
import pyopencl as cl
import pytest


@pytest.fixture(scope="session")
def context():
    wanted = os.environ.get("KGEN_DEVICE", "").lower()
    devices = [device for platform in cl.get_platforms() for device in platform.get_devices()
               if wanted in f"{device.name} {device.vendor} {device.platform.name} {device.version}".lower()]
    return cl.Context([max(devices, key=lambda device: bool(device.type & cl.device_type.GPU))])


@pytest.fixture(scope="session")
def queue(context):
    return cl.CommandQueue(context)


@pytest.fixture
def rng():
    return np.random.default_rng(int(os.environ.get("KGEN_SEED", "1")))
