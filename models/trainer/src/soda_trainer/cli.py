"""The `soda-trainer` command, which `soda train`, `soda convert` and `soda trainer` also run.

PyTorch takes seconds to import, so each command imports it after its usage and recipe errors.
"""

import argparse
import json
import os
import signal
import sys
import threading
from argparse import Namespace
from collections.abc import Callable, Sequence
from pathlib import Path

from soda_trainer.errors import InputError
from soda_trainer.finetune.recipe import StageRecipe
from soda_trainer.recipe import load_recipe, load_toml

TRAINER = Path(__file__).resolve().parents[2]
RUNTIME = TRAINER.parent.parent / "dist/cli/main.js"


def _inputs(recipe: Path) -> Path:
    """Where a recipe's relative paths start. Nobody keeps files beside a bundled one."""
    return Path() if recipe.resolve().is_relative_to(TRAINER / "recipes") else recipe.parent


def _train(args: Namespace) -> object:
    recipe = load_recipe(args.recipe, args.set)
    if args.start:
        start = Path(args.start)  # what is no path may be a bundled model's name
        found = start.resolve() if start.exists() else start
        recipe = recipe.model_copy(update={"start_from": found})
    from soda_trainer.export import export
    from soda_trainer.train import train

    gguf = args.out / f"{recipe.name}.gguf"
    export(train(recipe, _inputs(args.recipe), args.out), gguf, recipe.weights, recipe.metadata)
    return gguf


def _stage_recipe(args: Namespace) -> StageRecipe:
    """With `start_from` made absolute, and `--from` in place of the recipe's own start."""
    recipe = load_toml(StageRecipe, args.recipe, args.set)
    start = args.start or recipe.start_from
    if start is None:
        if recipe.model is None:
            raise InputError(f"{args.recipe}: has neither start_from nor model; give --from")
        return recipe
    from soda_trainer.finetune.start import locate

    found = locate(start, Path() if args.start else _inputs(args.recipe))
    return recipe.model_copy(update={"start_from": found, "model": None})


def _sft(args: Namespace) -> object:
    recipe = _stage_recipe(args)
    from soda_trainer.finetune.sft import sft

    return sft(recipe, _inputs(args.recipe), args.out)


def _grpo(args: Namespace) -> object:
    recipe = _stage_recipe(args)
    from soda_trainer.finetune.grpo import grpo

    return grpo(recipe, _inputs(args.recipe), args.out)


def _merge(args: Namespace) -> object:
    from soda_trainer.finetune.merge import merge

    merge(args.adapter, args.out)
    return args.out


def _plot(args: Namespace) -> object:
    from soda_trainer.finetune.curves import plot

    plot(args.runs, args.out)
    return args.out


def _export(args: Namespace) -> object:
    from soda_trainer.export import export

    export(args.checkpoint, args.out, args.weights, {})
    return args.out


def _convert(args: Namespace) -> object:
    from soda_trainer.convert import convert

    convert(args.model, args.out, args.weights, args.revision)
    return args.out


def _probe(args: Namespace) -> object:
    from soda_trainer.probe import probe

    probe(args.checkpoint, args.rows, args.out, args.control, args.seed)
    return args.out


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="soda-trainer")
    commands = parser.add_subparsers(dest="command", required=True)

    def add(
        name: str, run: Callable[[Namespace], object], job: str, out: str
    ) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=job, description=job)
        command.add_argument("--out", type=Path, required=True, help=out)
        command.set_defaults(run=run)
        return command

    resumes = "a run found there is resumed"
    train = add("train", _train, "train a recipe's model and export it to GGUF", resumes)
    sft = add("sft", _sft, "fine-tune a model on replies or text, and export it", resumes)
    grpo = add("grpo", _grpo, "train a model on the SODA paper's reward, and export it", resumes)
    for command in (train, sft, grpo):
        command.add_argument("recipe", type=Path)
        command.add_argument(
            "--set", action="append", default=[], metavar="KEY=VALUE", help="in TOML"
        )
        other = "" if command is train else ", a checkpoint or a Hugging Face name"
        command.add_argument("--from", dest="start", help=f"an earlier --out{other}")
    merge = add("merge", _merge, "fold a LoRA adapter into its base model", "a new folder")
    merge.add_argument("adapter", type=Path)
    plot = add("plot", _plot, "draw the curves of sft or grpo runs", "a .png, .svg or .pdf file")
    plot.add_argument("runs", type=Path, nargs="+")
    export = add("export", _export, "write a transformers checkpoint as GGUF", "the .gguf file")
    export.add_argument("checkpoint", type=Path)
    convert = add("convert", _convert, "write any model as GGUF", "a new .gguf file")
    convert.add_argument("model", help="a Hugging Face name, a checkpoint or an earlier --out")
    convert.add_argument("--revision", help="a branch, tag or commit on Hugging Face")
    for command in (export, convert):
        command.add_argument("--weights", choices=["f16", "q8_0"], default="f16")
    probe = add("probe", _probe, "read numbers from a model's hidden states", "a new .json file")
    probe.add_argument("checkpoint", type=Path, help="a transformers folder or a .gguf file")
    probe.add_argument("rows", type=Path, help="JSONL prompts with numeric targets")
    probe.add_argument("--control", type=Path, help="a checkpoint (default: random weights)")
    probe.add_argument("--seed", type=int, default=0)
    return parser


def _follow_parent() -> None:
    """`soda` holds standard input open. However it ends, this process and its children end too."""
    while os.read(0, 1024):
        pass
    if sys.platform != "win32":
        os.killpg(os.getpid(), signal.SIGKILL)
    os._exit(1)


def main(argv: Sequence[str] | None = None) -> int:
    # Each data worker is one process already.
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    # Converting needs no PyTorch, and transformers need not say that it is missing.
    os.environ.setdefault("TRANSFORMERS_NO_ADVISORY_WARNINGS", "1")
    # TRL would otherwise report each run to Hugging Face.
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    if RUNTIME.is_file():
        os.environ.setdefault("SODA_COMMAND", json.dumps(["node", str(RUNTIME)]))
    if os.environ.pop("SODA_FOLLOW_PARENT", None):
        threading.Thread(target=_follow_parent, daemon=True).start()
    try:
        args = _parser().parse_args(argv)
        if (result := args.run(args)) is not None:
            print(result)
    except InputError as error:
        print(f"soda-trainer: {error}", file=sys.stderr)
        return 2
    except OSError as error:
        print(f"soda-trainer: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
