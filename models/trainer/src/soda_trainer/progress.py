"""What a run's folder holds while it trains: its recipe, its checkpoint and its log."""

import json
import math
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

import torch

from soda_trainer.errors import InputError
from soda_trainer.recipe import Recipe, Schedule
from soda_trainer.step import Step

DIVERGED = "training has diverged; lower train.muon_rate and train.adam_rate"
MAY_CHANGE = {
    *("workers", "device", "compile", "bfloat16", "flash_attention", "cuda_graph"),
    *("checkpoint_seconds", "log_seconds"),
}
"""Keys of `train` that suit a run to a machine, so that it can resume on another."""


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


def claim(out: Path, recipe: Recipe) -> None:
    """A folder belongs to one recipe, so that running the command again resumes it."""
    record = out / "recipe.json"
    if (out / "checkpoint.pt").exists():
        stored = Recipe.model_validate_json(record.read_bytes())
        before, now = (one.model_dump(exclude={"train": MAY_CHANGE}) for one in (stored, recipe))
        if changed := [key for key in now if now[key] != before[key]]:
            raise InputError(
                f"{out} holds a run of another recipe, which differs in {', '.join(changed)};"
                " choose a new --out"
            )
    out.mkdir(parents=True, exist_ok=True)
    record.write_text(recipe.model_dump_json(indent=2), encoding="utf-8")


def save(out: Path, step: Step, progress: Progress) -> None:
    """Weights that have diverged never replace a checkpoint."""
    if not all(weight.isfinite().all() for weight in step.student.parameters()):
        raise InputError(DIVERGED)
    state = {
        "student": step.student.state_dict(),
        "optimizers": [optimizer.state_dict() for optimizer in step.optimizers],
        "progress": asdict(progress),
    }
    torch.save(state, partial := out / "checkpoint.partial")
    partial.replace(out / "checkpoint.pt")


def restore(out: Path, step: Step) -> Progress:
    if not (out / "checkpoint.pt").exists():
        return Progress()
    state = torch.load(out / "checkpoint.pt", map_location="cpu")
    step.student.load_state_dict(state["student"])
    for optimizer, saved in zip(step.optimizers, state["optimizers"], strict=True):
        optimizer.load_state_dict(saved)
    return Progress(**state["progress"])


def log(out: Path, step: Step, progress: Progress, since: Progress, share: float) -> None:
    """Writes one line about the steps after `since`, and clears their totals."""
    loss, wrong = step.totals.tolist()
    step.totals.zero_()
    if not math.isfinite(loss):
        raise InputError(DIVERGED)
    line = asdict(progress) | {
        "seconds": round(progress.seconds, 1),
        "waiting_seconds": round(progress.waiting_seconds, 1),
        "loss": round(loss / (progress.step - since.step), 6),
        "exact_replies": round(1 - wrong / (progress.examples - since.examples), 5),
        "share": round(min(share, 1), 5),
    }
    print(json.dumps(line), file=sys.stderr, flush=True)
    with (out / "log.jsonl").open("a") as file:
        print(json.dumps(line), file=file)
