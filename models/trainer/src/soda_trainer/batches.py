"""Reads packed batches of token ids from `soda data token-feed`, which is src/runs/feed/."""

import json
import os
import struct
import subprocess
from collections import deque
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import torch
from tokenizers import Tokenizer
from torch import Tensor

from soda_trainer.errors import InputError
from soda_trainer.recipe import Recipe, Source
from soda_trainer.sources import argv_of
from soda_trainer.vocabulary import feed_vocabulary

COUNTS = struct.Struct("=ii")
READ_AHEAD = 4
"""Batches kept ready for each worker, to cover the start of a command's next run."""


class Tokens(NamedTuple):
    """Each is (rows, row_tokens)."""

    ids: Tensor
    targets: Tensor
    positions: Tensor
    """An example's positions go on from any opening that it shares with its row's first."""
    starts: Tensor
    """The column where each token's example starts. A row's unused end counts as one."""
    weights: Tensor
    """Of each target in the loss."""

    @classmethod
    def of(cls, packed: Tensor) -> Self:
        ids, targets, positions, starts = packed[:-1].long()
        return cls(ids, targets, positions, starts, packed[-1].view(torch.float32))

    def firsts(self) -> Tensor:
        """Whether each token, row after row, is its example's first."""
        columns = torch.arange(self.starts.size(1), device=self.starts.device)
        return (self.starts == columns).flatten()


@dataclass(frozen=True)
class Batch:
    packed: Tensor
    """`Tokens` as one int32 tensor, so that it reaches a GPU in one copy."""
    examples: int
    too_long: int


class _Worker:
    """One `soda` process, and a thread that reads from it."""

    def __init__(self, request: dict[str, Any], folder: Path) -> None:
        self.shape = (len(Tokens._fields), request["rows"], request["rowTokens"])
        try:
            # In a session of its own, since Ctrl-C is the trainer's to answer.
            self.process = subprocess.Popen(
                argv_of("soda data token-feed"),
                cwd=folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,
            )
        except OSError as error:
            advice = "put it on PATH, or train with `soda train`"
            raise InputError(f"cannot start soda ({error}): {advice}") from error
        self.reader = ThreadPoolExecutor(1)
        self.reader.submit(self._ask, request)
        self.ahead = deque(self.reader.submit(self._read) for _ in range(READ_AHEAD))

    def _ask(self, request: dict[str, Any]) -> None:
        assert self.process.stdin is not None
        with suppress(BrokenPipeError), self.process.stdin as stdin:
            stdin.write(json.dumps(request).encode())

    def _fill(self, buffer: memoryview) -> None:
        stdout: Any = self.process.stdout
        if stdout.readinto(buffer) < buffer.nbytes:
            raise InputError(f"`soda data token-feed` exited with status {self.process.wait()}")

    def _read(self) -> Batch:
        assert self.process.stdout is not None
        self._fill(counts := memoryview(bytearray(COUNTS.size)))
        examples, too_long = COUNTS.unpack(counts)
        if examples < 0:
            raise InputError(self.process.stdout.read().decode())
        packed = torch.empty(self.shape, dtype=torch.int32)
        self._fill(packed.numpy().data)
        return Batch(packed, examples, too_long)

    def take(self) -> Batch:
        self.ahead.append(self.reader.submit(self._read))
        return self.ahead.popleft().result()

    def close(self) -> None:
        """The commands that it started end when they next write."""
        with self.process:
            self.process.kill()
            self.reader.shutdown(cancel_futures=True)


def _described(source: Source, folder: Path) -> dict[str, Any]:
    if source.command is None:
        return {"name": str((folder / str(source.file)).resolve()), "weight": source.weight}
    return {"name": source.command, "argv": argv_of(source.command), "weight": source.weight}


def batches(
    recipe: Recipe, folder: Path, tokenizer: Tokenizer, first_step: int, share_openings: bool = True
) -> Generator[Batch, None, None]:
    """The workers take turns. A resumed run draws new examples, seeded by `first_step`."""
    train = recipe.train
    request = feed_vocabulary(tokenizer) | {
        "sources": [_described(source, folder) for source in recipe.data],
        "shuffle": train.shuffle,
        "rows": train.rows,
        "rowTokens": train.row_tokens,
        "shareOpenings": share_openings,
    }
    with ExitStack() as stack:
        seeds = (f"{train.seed} {first_step} {i}" for i in range(min(train.workers, cores())))
        workers = [
            stack.enter_context(closing(_Worker(request | {"seed": seed}, folder)))
            for seed in seeds
        ]
        while True:
            for worker in workers:
                yield worker.take()


def cores() -> int:
    """Those that this process may use, where the system says."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
