"""Runs a function as one CUDA graph, so that a step costs the host one launch, not thousands."""

from collections import deque
from collections.abc import Callable

import torch
from torch import Tensor

WARM_UP_CALLS = 3
"""Compiling, tuning and making the optimizers' state cannot be captured. These calls count too."""


class Graphed:
    """`work` must leave its results in tensors that outlive it. New shapes are captured anew."""

    def __init__(self, work: Callable[..., None], device: torch.device) -> None:
        self.work = work
        self.device = device
        self.stream = torch.cuda.Stream()
        self.inputs: list[Tensor] = []
        self.graph: torch.cuda.CUDAGraph | None = None
        self.calls = 0
        self.in_flight: deque[torch.cuda.Event] = deque()

    def __call__(self, *given: Tensor) -> None:
        """Takes tensors on the host, and returns while the GPU works."""
        if [x.shape for x in given] != [x.shape for x in self.inputs]:
            torch.cuda.synchronize()
            self.graph, self.calls = None, 0
            self.inputs = [torch.empty_like(x, device=self.device) for x in given]
        for kept, new in zip(self.inputs, given, strict=True):
            kept.copy_(new.pin_memory(), non_blocking=True)
        if self.calls == WARM_UP_CALLS:
            self.graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(self.graph, stream=self.stream):
                self.work(*self.inputs)  # recorded, not run
        self.calls += 1
        if self.graph is not None:
            self.graph.replay()
        else:
            self.stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self.stream):
                self.work(*self.inputs)
            torch.cuda.current_stream().wait_stream(self.stream)

        # The host stays a step or two ahead and no more, so that its clock is the GPU's too.
        self.in_flight.append(torch.cuda.current_stream().record_event())
        if len(self.in_flight) > 2:
            self.in_flight.popleft().synchronize()
