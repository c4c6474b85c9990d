"""One step of training: forward, backward and both optimizers, alike on a CPU and a GPU."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor
from torch.optim import AdamW, Optimizer

from soda_trainer.attention import Flash, Masked, bounds_of, check_flash, flash_only, has_flash
from soda_trainer.batches import Batch, Tokens
from soda_trainer.errors import InputError
from soda_trainer.graph import Graphed
from soda_trainer.model import Student
from soda_trainer.muon import Muon
from soda_trainer.recipe import Recipe, Schedule

HEADROOM = 1.25
"""Room for examples beyond the most yet seen in a batch. Outgrowing it compiles the step again."""


@dataclass(frozen=True)
class Machine:
    """How this computer runs a recipe."""

    device: torch.device
    dtype: torch.dtype
    compiles: bool
    static: bool
    flash: bool
    graph: bool

    @classmethod
    def of(cls, recipe: Recipe) -> Self:
        train = recipe.train
        on_gpu = train.device != "cpu" and torch.cuda.is_available()
        if train.device == "cuda" and not on_gpu:
            raise InputError('train.device is "cuda", but PyTorch finds no CUDA GPU')
        device = torch.device("cuda" if on_gpu else "cpu")
        has_bf16 = train.bfloat16
        if has_bf16 is None:
            has_bf16 = on_gpu and torch.cuda.is_bf16_supported(including_emulation=False)
        head_size = recipe.model.width // recipe.model.heads
        return cls(
            device,
            torch.bfloat16 if has_bf16 else torch.float32,
            compiles=on_gpu if train.compile is None else train.compile,
            static=on_gpu,
            flash=train.flash_attention and has_bf16 and has_flash(device, head_size),
            graph=train.cuda_graph and on_gpu,
        )


def _optimizers(student: Student, schedule: Schedule, dtype: torch.dtype) -> list[Optimizer]:
    matrices = {p: None for p in student.qwen.model.layers.parameters() if p.ndim == 2}
    others = [p for p in student.parameters() if p.requires_grad and p not in matrices]
    optimizers: list[Optimizer] = [
        Muon(matrices, schedule.muon_rate, schedule.weight_decay, dtype),
        AdamW(others, schedule.adam_rate, betas=(0.9, 0.95), weight_decay=0, fused=True),
    ]
    for optimizer in optimizers:
        for group in optimizer.param_groups:
            group["peak"] = group["lr"]
    return optimizers


class Step:
    def __init__(self, student: Student, schedule: Schedule, machine: Machine) -> None:
        self.student = student
        self.machine = machine
        self.optimizers = _optimizers(student, schedule, machine.dtype)
        self.totals = torch.zeros(2, device=machine.device)
        """The steps' losses, and the examples with a mistake."""
        self.room = 0
        if machine.compiles:
            student.compile_parts(head_too=machine.static)
        self.launch: Callable[..., None] = (
            Graphed(self.run, machine.device) if machine.graph else self._copy_and_run
        )

    def __call__(self, batch: Batch, rate_factor: float) -> None:
        bounds = [self._bounds(batch)] if self.machine.flash else []
        self.launch(batch.packed, torch.tensor(rate_factor), *bounds)

    def _bounds(self, batch: Batch) -> Tensor:
        """Always of one size, until a batch needs more."""
        if self.room == 0:
            sample = batch.packed[:, :2]
            tokens = Tokens.of(sample.to(self.machine.device))
            bounds = bounds_of(tokens, 2 * int(tokens.firsts().sum()) + 1)
            check_flash(tokens, bounds, self.student.qwen.config.head_dim)
        needed = batch.examples + batch.packed.size(1) + 1  # each row's unused end, and the end
        if needed > self.room:
            self.room = int(needed * HEADROOM)
        return bounds_of(Tokens.of(batch.packed), self.room)

    def _copy_and_run(self, *inputs: Tensor) -> None:
        self.run(*(x.to(self.machine.device) for x in inputs))

    def run(self, packed: Tensor, rate_factor: Tensor, bounds: Tensor | None = None) -> None:
        """All that changes from step to step is in the arguments, as a CUDA graph needs."""
        device, dtype = self.machine.device, self.machine.dtype
        tokens = Tokens.of(packed)
        attend = Masked.of(tokens, dtype) if bounds is None else Flash(bounds, packed.size(2))
        halved = dtype == torch.bfloat16
        with (
            torch.autocast(device.type, torch.bfloat16, enabled=halved, cache_enabled=False),
            nullcontext() if bounds is None else flash_only(),
        ):
            loss, wrong = self.student(tokens, attend, self.machine.static)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.student.parameters(), 1.0)
        capturing = self.machine.graph and torch.cuda.is_current_stream_capturing()
        for optimizer in self.optimizers:
            for group in optimizer.param_groups:
                group.update(lr=group["peak"] * rate_factor, capturable=capturing)
            optimizer.step()
            optimizer.zero_grad()
        self.totals += torch.stack([loss.detach(), wrong])
