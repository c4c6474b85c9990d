"""The `soda-trainer` command."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from soda_trainer.errors import InputError
from soda_trainer.recipe import load_recipe


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="soda-trainer")
    commands = parser.add_subparsers(dest="command", required=True)
    train = commands.add_parser("train", help="train a recipe's model and export it to GGUF")
    train.add_argument("recipe", type=Path)
    train.add_argument("--out", type=Path, required=True, help="a run found there is resumed")
    train.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="in TOML")
    export = commands.add_parser("export", help="write a transformers checkpoint as GGUF")
    export.add_argument("checkpoint", type=Path)
    export.add_argument("--out", type=Path, required=True, help="the .gguf file")
    export.add_argument("--weights", choices=["f16", "q8_0"], default="f16")
    return parser


def _run(args: argparse.Namespace) -> Path:
    recipe = load_recipe(args.recipe, args.set) if args.command == "train" else None
    # PyTorch takes seconds to import, so usage and recipe errors come first.
    from soda_trainer.export import export
    from soda_trainer.train import train

    out: Path = args.out
    if recipe is None:
        export(args.checkpoint, out, args.weights, {})
        return out
    gguf = out / f"{recipe.name}.gguf"
    export(train(recipe, args.recipe.parent, out), gguf, recipe.weights, recipe.metadata)
    return gguf


def main(argv: Sequence[str] | None = None) -> int:
    # Each data worker is one process already.
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    try:
        print(_run(_parser().parse_args(argv)))
    except InputError as error:
        print(f"soda-trainer: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
