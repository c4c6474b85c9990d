"""Ctrl-C finishes the step and saves a checkpoint, so that a resumed stage loses nothing."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

from transformers import Trainer, TrainerCallback, TrainerControl, TrainerState, TrainingArguments


class _Interrupt(TrainerCallback):
    is_asked = False

    def ask(self, *_: object) -> None:
        if self.is_asked:
            raise KeyboardInterrupt
        self.is_asked = True

    def on_step_end(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: object
    ) -> None:
        control.should_save |= self.is_asked

    def on_save(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: object
    ) -> None:
        if self.is_asked:
            raise KeyboardInterrupt


@contextmanager
def saving_on_interrupt(trainer: Trainer) -> Iterator[None]:
    """A second Ctrl-C stops at once. So do several processes, which could hear it a step apart."""
    trainer.add_callback(interrupt := _Interrupt())
    usual = signal.getsignal(signal.SIGINT)
    signal.signal(signal.SIGINT, interrupt.ask if trainer.args.world_size == 1 else usual)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
