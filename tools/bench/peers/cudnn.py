"""cuDNN's attention in half, through PyTorch, as a co-process of kgen-bench. The argument is the GPU's name.

A request is a line that names a method of Attention and gives its integer arguments. The answer, on the same socket,
is a line that starts with `ok` or `error`. The first answer comes unasked, and says whether there is a GPU to run on.
"""

import math
import os
import sys
from pathlib import Path


def answer(status: str, text: object) -> None:
    os.write(sys.stdin.fileno(), f"{status} {' '.join(str(text).split())}\n".encode())


try:
    import torch
    from torch.nn.attention import SDPBackend, sdpa_kernel
except (ImportError, OSError) as missing:
    answer("error", f"python3 cannot import PyTorch: {missing}")
    sys.exit()


class Attention:
    def load(self, heads: int, key_heads: int, queries: int, keys: int, size: int) -> None:
        """Reads the files q, k and v, which lie beside this one."""

        def read(name: str, *shape: int) -> torch.Tensor:
            path = str(Path(__file__).with_name(name))
            return torch.from_file(path, shared=False, size=math.prod(shape), dtype=torch.float16).view(shape).cuda()

        self.q = read("q", 1, heads, queries, size)
        self.k = read("k", 1, key_heads, keys, size)
        self.v = read("v", 1, key_heads, keys, size)
        self.grouped = heads != key_heads
        self.square = queries == keys

    def run(self, calls: int, causal: int) -> None:
        if causal and not self.square:
            raise ValueError("PyTorch's causal mask is kgen's only with as many queries as keys")
        for _ in range(calls):
            self.output = torch.nn.functional.scaled_dot_product_attention(
                self.q, self.k, self.v, is_causal=bool(causal), enable_gqa=self.grouped
            )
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
    attention = Attention()
    # With one backend allowed, PyTorch raises an error where it would otherwise run another kernel.
    with sdpa_kernel(SDPBackend.CUDNN_ATTENTION), torch.no_grad():
        for request in sys.stdin:
            method, *arguments = request.split()
            try:
                answer("ok", getattr(attention, method)(*map(int, arguments)))
            except (RuntimeError, ValueError) as failure:
                answer("error", failure)


if __name__ == "__main__":
    main(sys.argv[1])
