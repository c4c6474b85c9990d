"""Examples per CPU-second of a recipe's data feed alone, and of its whole training steps.

    python bench.py recipes/maze.toml --set train.rows=16

It counts the time of this process and of all that it starts, so a busy machine matters little.
"""

import argparse
import itertools
import json
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from unittest.mock import patch

import psutil

from soda_trainer import train
from soda_trainer.batches import Batch
from soda_trainer.recipe import load_recipe


class Measured(Exception):
    pass


def cpu_seconds() -> float:
    me = psutil.Process()
    total = 0.0
    for process in [me, *me.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])  # its own, and its ended children's
    return total


def timed(stream: Iterator[Batch], name: str, seconds: float) -> Iterator[Batch]:
    """Passes batches on: for a fifth of `seconds` to warm up, and then measured."""
    yield from itertools.islice(stream, 2)
    for length in (seconds / 5, seconds):
        start, looked, spent, examples = cpu_seconds(), time.monotonic(), 0.0, 0
        while spent < length:
            yield (batch := next(stream))
            examples += batch.examples
            if time.monotonic() - looked > 0.5:
                spent, looked = cpu_seconds() - start, time.monotonic()
    print(json.dumps({"part": name, "examples_per_cpu_second": round(examples / spent, 1)}))
    raise Measured


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipe", type=Path)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--seconds", type=float, default=10, help="of CPU time for each part")
    parser.add_argument("--only", choices=["feed", "steps"])
    args = parser.parse_args()
    recipe = load_recipe(args.recipe, ["train = {workers = 1, device = 'cpu'}", *args.set])
    real: Any = train.batches

    def feed(*given: object) -> None:
        for _ in timed(real(*given), "feed", args.seconds):
            pass

    def steps(*given: object) -> Iterator[Batch]:
        return timed(real(*given), "steps", args.seconds)

    with tempfile.TemporaryDirectory() as out:
        for part in (feed, steps):
            if args.only in (None, part.__name__):
                with patch.object(train, "batches", part), suppress(Measured):
                    train.train(recipe, args.recipe.parent, Path(out) / part.__name__)


if __name__ == "__main__":
    main()
