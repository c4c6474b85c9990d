"""Supervised training from random weights.

It departs from the SODA paper, which fine-tunes a pretrained Qwen3 with AdamW: this trains a
very small one from nothing, with Muon for the blocks, on examples that a command streams.

    soda-trainer train recipes/maze.toml --out out/maze
"""

import json
import sys
import time
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from tokenizers import Tokenizer
from torch.optim import AdamW, Optimizer

from soda_trainer.batches import batches
from soda_trainer.errors import InputError
from soda_trainer.model import Student
from soda_trainer.muon import Muon
from soda_trainer.recipe import Recipe, Schedule
from soda_trainer.sources import read_rows
from soda_trainer.vocabulary import build_tokenizer, parse_words


@dataclass
class Progress:
    step: int = 0
    seconds: float = 0
    waiting_seconds: float = 0
    """Spent waiting for data. When this is most of `seconds`, add workers."""
    examples: int = 0
    too_long: int = 0

    def share_of(self, schedule: Schedule) -> float:
        by_time = self.seconds / (60 * schedule.minutes) if schedule.minutes else 0
        return max(self.step / schedule.steps, by_time)


def rate_factor(share: float, schedule: Schedule) -> float:
    """A linear rise, a plateau, and a linear fall to zero."""
    return min((share + 1 / schedule.steps) / schedule.warmup, 1, (1 - share) / schedule.decay)


def _device(schedule: Schedule) -> torch.device:
    if schedule.device == "cuda" and not torch.cuda.is_available():
        raise InputError('train.device is "cuda", but PyTorch finds no CUDA GPU')
    return torch.device("cuda" if schedule.device != "cpu" and torch.cuda.is_available() else "cpu")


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


def _save(path: Path, student: Student, optimizers: list[Optimizer], progress: Progress) -> None:
    state = {
        "student": student.state_dict(),
        "optimizers": [optimizer.state_dict() for optimizer in optimizers],
        "progress": asdict(progress),
    }
    torch.save(state, partial := path.with_suffix(".partial"))
    partial.replace(path)


def _restore(path: Path, student: Student, optimizers: list[Optimizer]) -> Progress:
    state = torch.load(path, map_location="cpu")
    student.load_state_dict(state["student"])
    for optimizer, saved in zip(optimizers, state["optimizers"], strict=True):
        optimizer.load_state_dict(saved)
    return Progress(**state["progress"])


def _inherit(run: Path, student: Student) -> None:
    """Takes an earlier run's weights. The optimizers and the schedule start afresh."""
    try:
        words = Tokenizer.from_str((run / "model/tokenizer.json").read_text(encoding="utf-8"))
        student.load_state_dict(torch.load(run / "checkpoint.pt", map_location="cpu")["student"])
    except OSError as error:
        raise InputError(f"start_from: {run} holds no finished run: {error}") from error
    except RuntimeError as error:
        raise InputError(f"start_from: {run} has another model or vocabulary") from error
    if words.get_vocab() != student.tokenizer.get_vocab():
        raise InputError(f"start_from: {run} has another vocabulary")


def _claim(out: Path, recipe: Recipe) -> None:
    """A folder belongs to one recipe, so that running the command again resumes it."""
    record = out / "recipe.json"
    text = recipe.model_dump_json(indent=2)
    if (out / "checkpoint.pt").exists() and record.read_text() != text:
        raise InputError(f"{out} holds a run of another recipe; choose a new --out")
    out.mkdir(parents=True, exist_ok=True)
    record.write_text(text)


def train(recipe: Recipe, folder: Path, out: Path) -> Path:
    """Trains, or resumes, and returns the folder of the transformers checkpoint."""
    schedule = recipe.train
    _claim(out, recipe)
    words = parse_words(read_rows(recipe.vocabulary, folder))
    tokenizer = build_tokenizer(words)
    torch.manual_seed(schedule.seed)
    torch.set_flush_denormal(True)  # sharp attention makes many, and a CPU is slow on them
    device = _device(schedule)
    on_gpu = device.type == "cuda"
    has_bf16 = schedule.bfloat16
    if has_bf16 is None:
        has_bf16 = on_gpu and torch.cuda.is_bf16_supported()
    student = Student(recipe.model, words, tokenizer, device)
    optimizers = _optimizers(student, schedule, torch.bfloat16 if has_bf16 else torch.float32)
    checkpoint = out / "checkpoint.pt"
    progress = _restore(checkpoint, student, optimizers) if checkpoint.exists() else Progress()
    if recipe.start_from and progress.step == 0:
        _inherit(folder / recipe.start_from, student)
    if on_gpu if schedule.compile is None else schedule.compile:
        for block in student.qwen.model.layers:  # the blocks are alike, so this compiles once
            block.compile(dynamic=False)
    stream = batches(recipe, folder, tokenizer, progress.step)

    totals = torch.zeros(2, device=device)
    logged = saved = Progress(**asdict(progress))
    clock: float | None = None
    while (share := progress.share_of(schedule)) < 1:
        asked = time.monotonic()
        batch = next(stream)
        progress.waiting_seconds += time.monotonic() - asked if clock else 0
        with torch.autocast(device.type, torch.bfloat16, enabled=has_bf16):
            loss, wrong = student(batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(student.parameters(), 1.0)
        for optimizer in optimizers:
            for group in optimizer.param_groups:
                group["lr"] = group["peak"] * rate_factor(share, schedule)
            optimizer.step()
            optimizer.zero_grad()

        totals += torch.stack([loss.detach(), wrong])
        now = time.monotonic()
        progress.seconds += now - (clock or now)  # the first step is start-up and compiling
        clock = now
        progress.step += 1
        progress.examples += batch.examples
        progress.too_long += batch.too_long
        finished = progress.share_of(schedule) >= 1
        if finished or progress.seconds - logged.seconds >= schedule.log_seconds:
            loss_sum, wrong_sum = totals.tolist()
            line = asdict(progress) | {
                "seconds": round(progress.seconds, 1),
                "waiting_seconds": round(progress.waiting_seconds, 1),
                "loss": round(loss_sum / (progress.step - logged.step), 6),
                "exact_replies": round(1 - wrong_sum / (progress.examples - logged.examples), 5),
            }
            print(json.dumps(line), file=sys.stderr, flush=True)
            with (out / "log.jsonl").open("a") as log:
                print(json.dumps(line), file=log)
            totals.zero_()
            logged = Progress(**asdict(progress))
        if finished or progress.seconds - saved.seconds >= schedule.checkpoint_seconds:
            _save(checkpoint, student, optimizers, progress)
            saved = Progress(**asdict(progress))

    student.save_pretrained(out / "model")
    return out / "model"
