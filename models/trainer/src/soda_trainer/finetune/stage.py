"""What SFT and GRPO share: a folder that resumes, TRL's settings, LoRA, and the finished model."""

import dataclasses
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Generic, TypeVar

import torch
from datasets import Dataset
from peft import LoraConfig
from transformers import PrinterCallback, Trainer, TrainingArguments

from soda_trainer.errors import InputError
from soda_trainer.export import export, open_exportable
from soda_trainer.finetune.curves import plot
from soda_trainer.finetune.interrupt import saving_on_interrupt
from soda_trainer.finetune.log import Log
from soda_trainer.finetune.merge import merge
from soda_trainer.finetune.optimizer import MuonWithAdamW
from soda_trainer.finetune.recipe import StageRecipe
from soda_trainer.finetune.rows import Example, all_rows, store
from soda_trainer.finetune.start import make_start
from soda_trainer.sources import Row

Config = TypeVar("Config", bound=TrainingArguments)


def make_config(kind: type[Config], settings: dict[str, Any], out: Path) -> Config:
    known = {field.name: str(field.type) for field in dataclasses.fields(kind) if field.init}
    for key, value in settings.items():
        if key not in known:
            raise InputError(f"trl.{key}: {kind.__name__} has no such setting")
        # TRL checks no types, and would take "false" as true.
        if isinstance(value, str) and "str" not in known[key]:
            raise InputError(f"trl.{key}: takes no text; leave out the quotes")
    on_gpu = torch.cuda.is_available() and not settings.get("use_cpu")
    defaults: dict[str, Any] = {
        "bf16": on_gpu and not settings.get("fp16"),
        "dataloader_pin_memory": on_gpu,
        "disable_tqdm": True,
        "save_total_limit": 2,
    }
    try:
        return kind(output_dir=str(out), **(defaults | settings))
    except (TypeError, ValueError) as error:
        raise InputError(f"trl: {error}") from error


def _write_whole(path: Path, write: Callable[[Path], None]) -> None:
    """`path` appears only once it is complete."""
    partial = path.with_name(f"{path.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    write(partial)
    partial.replace(path)


class Stage(Generic[Config]):
    """Under `accelerate launch` every process has one; only the first writes files."""

    def __init__(self, recipe: StageRecipe, folder: Path, out: Path, args: Config) -> None:
        self.recipe, self.folder, self.out, self.args = recipe, folder, out, args
        self.is_first = args.process_index == 0
        makes_start = recipe.model is not None or recipe.vocabulary is not None
        self.start = str(out.resolve() / "start") if makes_start else str(recipe.start_from)
        with args.main_process_first(local=False):
            if self.is_first:
                self._claim()
                if makes_start and not self._last_checkpoint():
                    shutil.rmtree(self.start, ignore_errors=True)
                    make_start(recipe, folder, args.seed, Path(self.start))
        self.config, self.tokenizer = open_exportable(self.start)

    def _claim(self) -> None:
        """A folder belongs to one recipe, so that running the command again resumes it."""
        record = self.out / "stage.json"
        text = self.recipe.model_dump_json(indent=2)
        if not record.exists():
            if self.out.is_file() or set(self.out.glob("*")) - {self.out / "run.lock"}:
                raise InputError(f"{self.out} is not an empty folder; choose a new --out")
        elif record.read_text(encoding="utf-8") != text and (
            self._last_checkpoint() or (self.out / "model").exists()
        ):
            raise InputError(f"{self.out} holds a run of another recipe; choose a new --out")
        self.out.mkdir(parents=True, exist_ok=True)
        record.write_text(text, encoding="utf-8")

    def _last_checkpoint(self) -> str | None:
        """Transformers writes the state last, so a checkpoint without it was cut short."""
        whole = [state.parent for state in self.out.glob("checkpoint-*/trainer_state.json")]
        return max(map(str, whole), key=lambda path: int(path.rpartition("-")[2]), default=None)

    def dataset(self, examples: Callable[[Iterable[Row]], Iterable[Example]]) -> Dataset:
        """Read once and kept, so that a resumed run sees the same rows in the same order."""
        path = self.out / "rows.arrow"
        with self.args.main_process_first(local=False):
            if self.is_first and not (path.exists() and self._last_checkpoint()):
                rows = all_rows(self.recipe.data, self.folder, self.args.seed)
                _write_whole(path, lambda partial: store(examples(rows), partial))
        return Dataset.from_file(str(path))

    def lora(self) -> LoraConfig | None:
        if (lora := self.recipe.lora) is None:
            return None
        has_new_words = self.recipe.vocabulary is not None
        return LoraConfig(
            task_type="CAUSAL_LM",
            target_modules="all-linear",
            r=lora.rank,
            lora_alpha=lora.alpha,
            lora_dropout=lora.dropout,
            modules_to_save=["embed_tokens", "lm_head"] if has_new_words else None,
            ensure_weight_tying=has_new_words and self.config.tie_word_embeddings,
        )

    def _train(self, trainer: Trainer) -> None:
        if self.recipe.muon_rate is not None:
            assert trainer.model is not None
            trainer.optimizer = MuonWithAdamW(trainer.model, self.recipe.muon_rate, self.args)
        trainer.remove_callback(PrinterCallback)
        trainer.add_callback(Log(self.out / "log.jsonl"))
        with saving_on_interrupt(trainer):
            trainer.train(resume_from_checkpoint=self._last_checkpoint())
        saved = self.out / ("adapter" if self.recipe.lora else "model.partial")
        trainer.save_model(str(saved))
        trainer.accelerator.wait_for_everyone()
        if self.is_first and self.recipe.lora:
            _write_whole(self.out / "model", lambda partial: merge(saved, partial))
        elif self.is_first:
            saved.replace(self.out / "model")

    def run(self, make_trainer: Callable[[], Trainer]) -> Path | None:
        """Trains, or resumes, then exports. The first process returns the GGUF's path."""
        if not (self.out / "model").exists():
            try:
                trainer = make_trainer()
            except ValueError as error:  # how TRL refuses settings that do not go together
                raise InputError(f"trl: {error}") from error
            self._train(trainer)
        if not self.is_first:
            return None
        gguf = self.out / f"{self.recipe.name}.gguf"
        export(self.out / "model", gguf, self.recipe.weights, self.recipe.metadata)
        plot([self.out], self.out / "curves.png")
        return gguf
