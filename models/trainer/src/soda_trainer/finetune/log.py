"""Keeps `log.jsonl`, and shows each line on standard error."""

import json
import sys
from pathlib import Path

from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments

SHOWN = ("step", "epoch", "loss", "mean_token_accuracy", "accuracy", "reward")


class Log(TrainerCallback):
    def __init__(self, path: Path) -> None:
        self.path = path

    def _write(self, lines: list[dict[str, float]], mode: str) -> None:
        with self.path.open(mode) as file:
            file.writelines(f"{json.dumps(line)}\n" for line in lines)

    def on_train_begin(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: object
    ) -> None:
        """Drops the steps that followed the checkpoint, since they are taken again."""
        if state.is_world_process_zero:
            self._write(state.log_history, "w")

    def on_step_end(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: object
    ) -> None:
        control.should_log |= state.global_step >= state.max_steps

    def on_log(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: object
    ) -> None:
        line = state.log_history[-1]
        if state.is_world_process_zero and "loss" in line:
            self._write([line], "a")
            shown = {key: round(line[key], 4) for key in SHOWN if key in line}
            place = {"of": state.max_steps, "share": state.global_step / state.max_steps}
            print(json.dumps(shown | place), file=sys.stderr, flush=True)
