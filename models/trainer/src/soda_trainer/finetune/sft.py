"""Supervised fine-tuning, the SODA paper's first stage (its section 3.3.1).

It adds to the paper: rows of plain text, new words, LoRA, and Muon from random weights.

    soda-trainer sft recipes/sft/qwen3-4b.toml --out out/4b-sft
"""

from functools import partial
from pathlib import Path

from trl import SFTConfig, SFTTrainer

from soda_trainer.finetune.recipe import StageRecipe
from soda_trainer.finetune.rows import sft_examples
from soda_trainer.finetune.stage import Stage, make_config


def sft(recipe: StageRecipe, folder: Path, out: Path) -> Path | None:
    # The rows come tokenized, so TRL has only packing left to do.
    prepared = {"skip_prepare_dataset": not recipe.trl.get("packing")}
    args = make_config(SFTConfig, {"dataset_kwargs": prepared} | recipe.trl, out)
    stage = Stage(recipe, folder, out, args)
    examples = partial(sft_examples, tokenizer=stage.tokenizer, max_length=args.max_length)
    return stage.run(
        lambda: SFTTrainer(
            stage.start,
            args,
            train_dataset=stage.dataset(examples),
            processing_class=stage.tokenizer,
            peft_config=stage.lora(),
        )
    )
