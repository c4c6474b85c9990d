"""Packs examples into batches of one fixed shape.

A chat's loss falls on its last reply, and a plain text's on every token. The examples of a row
read one copy of the opening that they share with its first.
"""

import itertools
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from soda_trainer.errors import InputError
from soda_trainer.recipe import Recipe
from soda_trainer.sources import Row, endless_rows
from soda_trainer.vocabulary import END, START, render

IGNORED = -100
LOOKAHEAD = 48
"""Examples to choose among when filling the end of a row."""
MAX_SKIPPED_IN_A_ROW = 1000


@dataclass(frozen=True)
class Encoded:
    ids: list[int]
    reply_start: int
    given: tuple[int, ...] = ()
    """Places in the reply that are read but not learned."""


@dataclass(frozen=True)
class Batch:
    """Each array is (rows, row_tokens). An example's positions go on from its shared opening."""

    ids: NDArray[np.int32]
    targets: NDArray[np.int32]
    positions: NDArray[np.int32]
    starts: NDArray[np.int32]
    """The column where each token's example starts."""
    examples: int
    too_long: int


def _encode_chat(fields: dict[str, Any], tokenizer: Tokenizer) -> Encoded:
    messages = fields["messages"]
    if messages[-1]["role"] != "assistant":
        raise ValueError("the last message must be the assistant's")
    text = render(messages)
    spans = fields.get("given", [])
    encoding = tokenizer.encode(text) if spans else tokenizer.encode_batch_fast([text])[0]
    ids: list[int] = encoding.ids
    last_turn = len(ids) - 1 - ids[::-1].index(tokenizer.token_to_id(START) or 0)
    reply = len(text) - len(END) - len(messages[-1]["content"])
    given = tuple(
        i
        for start, end in spans
        for i, (offset, _) in enumerate(encoding.offsets)
        if start <= offset - reply < end
    )
    return Encoded(ids, last_turn + 2, given)  # past the start mark and the role


def encode(row: Row, tokenizer: Tokenizer) -> Encoded:
    place, fields = row
    try:
        if "messages" in fields:
            return _encode_chat(fields, tokenizer)
        return Encoded(tokenizer.encode_batch_fast([END + fields["text"] + END])[0].ids, 1)
    except ValueError as error:
        raise InputError(f"{place}: {error}") from error
    except (KeyError, IndexError, TypeError) as error:
        expected = "`text`, or `messages`, each with a role and content"
        raise InputError(f"{place}: expected {expected}") from error


def _shared_opening(first: Encoded, other: Encoded) -> int:
    """Stops short of any token that has a target."""
    limit = min(first.reply_start, other.reply_start) - 1
    return next((i for i in range(limit) if first.ids[i] != other.ids[i]), limit)


def pack(examples: Iterator[Encoded], rows: int, row_tokens: int) -> Iterator[Batch]:
    waiting: list[Encoded] = []
    while True:
        ids = np.zeros((rows, row_tokens), np.int32)
        targets = np.full_like(ids, IGNORED)
        positions = np.zeros_like(ids)
        starts = np.tile(np.arange(row_tokens, dtype=np.int32), (rows, 1))
        count = too_long = skipped = 0
        for row in range(rows):
            while len(waiting) < LOOKAHEAD:
                example = next(examples)
                if len(example.ids) - 1 <= row_tokens:
                    waiting.append(example)
                    skipped = 0
                    continue
                too_long += 1
                skipped += 1
                if skipped >= MAX_SKIPPED_IN_A_ROW:
                    raise InputError(f"no example fits train.row_tokens = {row_tokens}")
            start = 0
            left: list[Encoded] = []
            for example in waiting:
                shared = _shared_opening(waiting[0], example) if start else 0
                end = start + len(example.ids) - 1 - shared  # the last token is only a target
                if end > row_tokens:
                    left.append(example)
                    continue
                ids[row, start:end] = example.ids[shared:-1]
                reply = example.ids[example.reply_start :]
                targets[row, end - len(reply) : end] = reply
                targets[row, [start + i - 1 - shared for i in example.given]] = IGNORED
                positions[row, start:end] = np.arange(shared, shared + end - start)
                starts[row, start:end] = start
                start = end
                count += 1
            waiting = left
        yield Batch(ids, targets, positions, starts, count, too_long)


def shuffled(examples: Iterator[Encoded], size: int, rng: random.Random) -> Iterator[Encoded]:
    pool = list(itertools.islice(examples, size))
    for example in examples:
        index = rng.randrange(size)
        yield pool[index]
        pool[index] = example


@dataclass
class _Stream(IterableDataset[Batch | InputError]):
    recipe: Recipe
    folder: Path
    tokenizer: Tokenizer
    first_step: int

    def __iter__(self) -> Iterator[Batch | InputError]:
        worker = get_worker_info()
        train = self.recipe.train
        rng = random.Random(f"{train.seed} {self.first_step} {worker.id if worker else 0}")
        streams = [endless_rows(source, self.folder, rng) for source in self.recipe.data]
        weights = [source.weight for source in self.recipe.data]
        rows = (next(rng.choices(streams, weights)[0]) for _ in itertools.count())
        examples = shuffled((encode(row, self.tokenizer) for row in rows), train.shuffle, rng)
        try:
            yield from pack(examples, train.rows, train.row_tokens)
        except InputError as error:
            yield error  # raised here, it would reach the user inside a worker's traceback


def batches(recipe: Recipe, folder: Path, tokenizer: Tokenizer, first_step: int) -> Iterator[Batch]:
    """Starts the workers at once. A resumed run draws new examples, seeded by `first_step`."""
    stream = _Stream(recipe, folder, tokenizer, first_step)
    loader = DataLoader(stream, batch_size=None, num_workers=recipe.train.workers)
    return map(_raise_errors, iter(loader))


def _raise_errors(item: Batch | InputError) -> Batch:
    if isinstance(item, InputError):
        raise item
    return item
