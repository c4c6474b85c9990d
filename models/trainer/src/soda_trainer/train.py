"""Supervised training from random weights.

It departs from the SODA paper, which fine-tunes a pretrained Qwen3 with AdamW: this trains a
very small one from nothing, with Muon for the blocks, on examples that a command streams.

    soda-trainer train recipes/maze.toml --out out/maze
"""

import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import torch

from soda_trainer.batches import Batch, batches
from soda_trainer.inherit import inherit
from soda_trainer.inputs import with_inputs
from soda_trainer.model import Student
from soda_trainer.progress import Progress, claim, log, restore, save
from soda_trainer.recipe import Recipe, Schedule
from soda_trainer.sources import read_rows
from soda_trainer.step import Machine, Step
from soda_trainer.vocabulary import build_tokenizer, parse_words


def rate_factor(share: float, schedule: Schedule) -> float:
    """A linear rise, a plateau, and a linear fall to zero."""
    return min((share + 1 / schedule.steps) / schedule.warmup, 1, (1 - share) / schedule.decay)


def _follow(
    schedule: Schedule, stream: Iterator[Batch], step: Step, progress: Progress, out: Path
) -> None:
    """However it ends, the steps that were taken are saved."""
    logged = saved = replace(progress)
    clock: float | None = None
    try:
        while (share := progress.share_of(schedule)) < 1:
            asked = time.monotonic()
            batch = next(stream)
            progress.waiting_seconds += time.monotonic() - asked if clock else 0
            step(batch, rate_factor(share, schedule))

            now = time.monotonic()
            progress.seconds += now - (clock or now)  # the first step is start-up and compiling
            clock = now
            progress.step += 1
            progress.examples += batch.examples
            progress.too_long += batch.too_long
            share = progress.share_of(schedule)
            if share >= 1 or progress.seconds - logged.seconds >= schedule.log_seconds:
                log(out, step, progress, logged, share)
                logged = replace(progress)
            if progress.seconds - saved.seconds >= schedule.checkpoint_seconds:
                save(out, step, progress)
                saved = replace(progress)
    finally:
        if progress.step > saved.step:
            save(out, step, progress)


def train(recipe: Recipe, folder: Path, out: Path) -> Path:
    """Trains, or resumes, and returns the folder of the transformers checkpoint."""
    schedule = recipe.train
    machine = Machine.of(recipe)
    claim(out, recipe)
    words = parse_words(read_rows(recipe.vocabulary, folder))
    tokenizer = build_tokenizer(words)
    torch.manual_seed(schedule.seed)
    torch.set_flush_denormal(True)  # sharp attention makes many, and a CPU is slow on them
    student = Student(recipe.model, words, tokenizer, machine.device)
    step = Step(student, schedule, machine)
    progress = restore(out, step)
    if recipe.start_from and progress.step == 0:
        inherit(recipe.start_from, folder, student)
    if progress.share_of(schedule) < 1:
        recipe = with_inputs(recipe, folder, out)
        with closing(
            batches(recipe, folder, tokenizer, progress.step, not machine.flash)
        ) as stream:
            _follow(schedule, stream, step, progress, out)
    student.save_pretrained(out / "model")
    return out / "model"
