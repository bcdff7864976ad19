"""cuDNN in half, through PyTorch, as a co-process of kgen-bench. The argument is the GPU's name.

A request is a line that names a method of Peer and gives its integer arguments. The answer, on the same socket,
is a line that starts with `ok` or `error`. The first answer comes unasked, and says whether there is a GPU to run on.
"""

import math
import os
import sys
from collections.abc import Callable
from pathlib import Path


def answer(status: str, text: object) -> None:
    os.write(sys.stdin.fileno(), f"{status} {' '.join(str(text).split())}\n".encode())


try:
    import torch
    from torch.nn.attention import SDPBackend, sdpa_kernel
except (ImportError, OSError) as missing:
    answer("error", f"python3 cannot import PyTorch: {missing}")
    sys.exit()


def read(name: str, *shape: int) -> torch.Tensor:
    """From a file that lies beside this one."""
    path = str(Path(__file__).with_name(name))
    return torch.from_file(path, shared=False, size=math.prod(shape), dtype=torch.float16).view(shape).cuda()


class Peer:
    call: Callable[[], torch.Tensor]

    def attention(self, heads: int, key_heads: int, queries: int, keys: int, size: int, causal: int) -> None:
        if causal and queries != keys:
            raise ValueError("PyTorch's causal mask is kgen's only with as many queries as keys")
        q = read("q", 1, heads, queries, size)
        k = read("k", 1, key_heads, keys, size)
        v = read("v", 1, key_heads, keys, size)
        self.call = lambda: torch.nn.functional.scaled_dot_product_attention(
            q, k, v, is_causal=bool(causal), enable_gqa=heads != key_heads
        )

    def convolution(self, side: int, channels: int, count: int, batch: int) -> None:
        images = read("images", batch, channels, side, side)
        filters = read("filters", count, channels, 3, 3)
        torch.backends.cudnn.benchmark = True  # the first call, which is not timed, finds cuDNN's fastest algorithm
        self.call = lambda: torch.nn.functional.conv2d(images, filters, padding=1)

    def run(self, calls: int) -> None:
        for _ in range(calls):
            self.output = self.call()
        torch.cuda.synchronize()

    def element(self, index: int) -> float:
        return float(self.output.reshape(-1)[index].item())


def main(gpu: str) -> None:
    count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    names = [torch.cuda.get_device_name(card) for card in range(count)]
    if gpu not in names:
        answer("error", f"PyTorch {torch.__version__} finds no CUDA device named {gpu}")
        return
    torch.cuda.set_device(names.index(gpu))
    answer("ok", f"cuDNN {torch.backends.cudnn.version()} through PyTorch {torch.__version__}")
    peer = Peer()
    # With one backend allowed, PyTorch raises an error where it would otherwise run another kernel.
    with sdpa_kernel(SDPBackend.CUDNN_ATTENTION), torch.no_grad():
        for request in sys.stdin:
            method, *arguments = request.split()
            try:
                answer("ok", getattr(peer, method)(*map(int, arguments)))
            except (RuntimeError, ValueError) as failure:
                answer("error", failure)


if __name__ == "__main__":
    main(sys.argv[1])
