"""The checkpoint that a stage starts from: found, made from random weights, or given new words."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from tokenizers import AddedToken
from transformers import AutoModelForCausalLM

from soda_trainer.errors import InputError
from soda_trainer.export import open_exportable
from soda_trainer.finetune.recipe import StageRecipe
from soda_trainer.model import Student
from soda_trainer.sources import read_rows
from soda_trainer.vocabulary import Word, build_tokenizer, parse_words


def locate(name: str, folder: Path) -> str:
    """A checkpoint's absolute path when `name` is in `folder`; otherwise it is a hub's name."""
    path = (folder / name).resolve()
    for candidate in (path / "model", path):
        if (candidate / "config.json").is_file():
            return str(candidate)
    if (path / "adapter_config.json").is_file():
        raise InputError(f"{path} is an adapter; run `soda trainer merge` on it first")
    if path.exists() or name.startswith((".", "/")):
        raise InputError(f"{path} holds no finished stage and no transformers checkpoint")
    return name


@torch.no_grad()
def _add_words(start: str, words: Sequence[Word], out: Path) -> None:
    """Each new token starts as the mean of the pieces that spelled it."""
    _, tokenizer = open_exportable(start)
    known = len(tokenizer)
    pieces = {word.text: tokenizer.encode(word.text, add_special_tokens=False) for word in words}
    tokenizer.add_tokens([AddedToken(text, normalized=False) for text in pieces])
    model: Any = AutoModelForCausalLM.from_pretrained(start)
    # Qwen's tables have spare rows, which the first new tokens take.
    model.resize_token_embeddings(max(len(tokenizer), model.config.vocab_size), mean_resizing=False)
    tokens = tokenizer.get_added_vocab()
    for table in (model.get_input_embeddings().weight, model.get_output_embeddings().weight):
        for text, spelling in pieces.items():
            if tokens[text] >= known:
                table[tokens[text]] = table[spelling].mean(0)
    model.save_pretrained(out)
    tokenizer.save_pretrained(out)


def make_start(recipe: StageRecipe, folder: Path, seed: int, out: Path) -> None:
    words = parse_words(read_rows(recipe.vocabulary, folder)) if recipe.vocabulary else []
    if recipe.model is None:
        _add_words(str(recipe.start_from), words, out)
        return
    torch.manual_seed(seed)
    Student(recipe.model, words, build_tokenizer(words), torch.device("cpu")).save_pretrained(out)
