"""Two ways to keep the examples of a batch from seeing each other.

Each takes queries, keys and values of (tokens, heads, head_size), and returns that shape.
"""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel, varlen

from soda_trainer.batches import Tokens
from soda_trainer.errors import InputError

TOLERANCE = 0.03
"""Of a tensor's norm. Rounding to bfloat16 alone gives under 0.01."""


@dataclass(frozen=True)
class Masked:
    """Scores every pair of a row's tokens. It runs anywhere, and lets examples share an opening."""

    mask: Tensor

    @classmethod
    def of(cls, tokens: Tokens, dtype: torch.dtype) -> Self:
        starts = tokens.starts[..., None]
        columns = torch.arange(starts.size(1), device=starts.device)
        opening = tokens.positions.gather(1, tokens.starts)[..., None]
        visible = ((columns >= starts) | (columns < opening)).tril()
        return cls(torch.where(visible, 0, -torch.inf).to(dtype)[:, None])

    def __call__(self, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        q, k, v = (x.unflatten(0, (self.mask.size(0), -1)).transpose(1, 2) for x in (q, k, v))
        mixed = functional.scaled_dot_product_attention(q, k, v, self.mask)
        return mixed.transpose(1, 2).flatten(0, 1)


@dataclass(frozen=True)
class Flash:
    """Scores only the pairs within each example, whatever its length. It needs a GPU."""

    bounds: Tensor
    longest: int

    def __call__(self, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        sizes = (self.bounds, self.bounds, self.longest, self.longest)
        mixed = varlen.varlen_attn(q, k, v, *sizes, window_size=(-1, 0))
        assert isinstance(mixed, Tensor)
        return mixed


def bounds_of(tokens: Tokens, size: int) -> Tensor:
    """Where each example starts, and then the end, repeated up to `size` as empty examples."""
    firsts = tokens.firsts()
    starts = firsts.nonzero().flatten()
    return functional.pad(starts, (0, size - len(starts)), value=len(firsts)).int()


def has_flash(device: torch.device, head_size: int) -> bool:
    fits = head_size % 8 == 0 and head_size <= 128
    return fits and device.type == "cuda" and torch.cuda.get_device_capability(device) >= (8, 0)


def flash_only() -> AbstractContextManager[object]:
    """PyTorch would choose cuDNN on some GPUs. One kernel everywhere is one to trust."""
    return sdpa_kernel(SDPBackend.FLASH_ATTENTION)


def check_flash(tokens: Tokens, bounds: Tensor, head_size: int) -> None:
    """Compares outputs and gradients with `Masked`'s, on the layout of a real batch."""
    device = bounds.device
    *inputs, upstream = torch.randn(4, tokens.ids.numel(), 2, head_size, device=device).bfloat16()

    def results(attend: Masked | Flash, dtype: torch.dtype) -> list[Tensor]:
        leaves = [x.to(dtype).detach().requires_grad_() for x in inputs]
        mixed = attend(*leaves)
        return [mixed.detach(), *torch.autograd.grad(mixed, leaves, upstream.to(dtype))]

    expected = results(Masked.of(tokens, torch.float32), torch.float32)
    with flash_only():
        found = results(Flash(bounds, tokens.ids.size(1)), torch.bfloat16)
    for wanted, got in zip(expected, found, strict=True):
        if not (error := float((got - wanted).norm() / wanted.norm())) < TOLERANCE:
            raise InputError(
                f"FlashAttention is {error:.0%} away from the reference on this GPU;"
                " set train.flash_attention = false"
            )
