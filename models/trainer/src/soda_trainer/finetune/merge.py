"""Folds a LoRA adapter into the model that it was trained on."""

from pathlib import Path

import torch
from peft import PeftConfig, PeftModel
from transformers import AutoModelForCausalLM

from soda_trainer.errors import InputError
from soda_trainer.export import open_exportable


def merge(adapter: Path, out: Path) -> None:
    """In float32: bfloat16 would round much of a small update away."""
    if not (adapter / "adapter_config.json").is_file():
        raise InputError(f"{adapter}: no adapter_config.json; expected a LoRA adapter")
    if out.exists():
        raise InputError(f"{out} already exists; choose another --out")
    base = str(PeftConfig.from_pretrained(str(adapter)).base_model_name_or_path)
    _, tokenizer = open_exportable(base)
    model = AutoModelForCausalLM.from_pretrained(base, dtype=torch.float32)
    PeftModel.from_pretrained(model, adapter).merge_and_unload().save_pretrained(out)
    tokenizer.save_pretrained(out)
