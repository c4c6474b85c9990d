"""Starts a student from earlier weights. The optimizers and the schedule start afresh."""

import os
from pathlib import Path
from typing import Any

import gguf
import torch
from tokenizers import Tokenizer

from soda_trainer.errors import InputError
from soda_trainer.model import Student


def _from_run(run: Path, student: Student) -> None:
    try:
        words = Tokenizer.from_str((run / "model/tokenizer.json").read_text(encoding="utf-8"))
        student.load_state_dict(torch.load(run / "checkpoint.pt", map_location="cpu")["student"])
    except OSError as error:
        raise InputError(f"start_from: {run} holds no finished run: {error}") from error
    except RuntimeError as error:
        raise InputError(f"start_from: {run} has another model or vocabulary") from error
    if words.get_vocab() != student.tokenizer.get_vocab():
        raise InputError(f"start_from: {run} has another vocabulary; name its GGUF file instead")


def _check_shape(file: Path, reader: gguf.GGUFReader, student: Student) -> None:
    config: Any = student.qwen.config
    for name, key, wanted in (
        ("layers", "block_count", config.num_hidden_layers),
        ("width", "embedding_length", config.hidden_size),
        ("heads", "attention.head_count", config.num_attention_heads),
        ("feed_forward", "feed_forward_length", config.intermediate_size),
        ("rope_theta", "rope.freq_base", config.rope_parameters["rope_theta"]),
    ):
        found = reader.fields[f"qwen3.{key}"].contents()
        if found != torch.tensor(wanted).item():  # the file holds 32 bits
            raise InputError(f"start_from: {file} needs model.{name} = {found}, not {wanted}")


@torch.no_grad()
def _from_gguf(file: Path, student: Student) -> None:
    """Tokens are matched by their text, and a new one keeps its random start.

    The file holds each table with its parts folded in, so the shared parts start at zero.
    """
    reader = gguf.GGUFReader(file)
    _check_shape(file, reader, student)
    stored = {t.name: torch.tensor(gguf.dequantize(t.data, t.tensor_type)) for t in reader.tensors}
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.QWEN3, student.qwen.config.num_hidden_layers)
    for name, parameter in student.qwen.named_parameters():
        if parameter.requires_grad:
            parameter.copy_(stored[str(names.get_name(name, try_suffixes=(".weight",)))])
    ours = student.tokenizer.get_vocab()
    texts = reader.fields["tokenizer.ggml.tokens"].contents()
    kept = {ours[text]: i for i, text in enumerate(texts) if text in ours}
    for table, name in ((student.reading, "token_embd"), (student.writing, "output")):
        table.own[list(kept)] = stored[f"{name}.weight"][list(kept.values())].to(table.own)
        table.shared.zero_()


def inherit(start: Path, folder: Path, student: Student) -> None:
    """`start` is a run's folder or a GGUF file in `folder`, or else a bundled model's name."""
    models = Path(os.environ.get("SODA_MODELS") or Path(__file__).parents[3])
    path, bundled = folder / start, models / f"{start}.gguf"
    if not path.exists():
        if not bundled.is_file():
            known = ", ".join(sorted(file.stem for file in models.glob("*.gguf")))
            raise InputError(f"start_from: {path} does not exist; the bundled models are {known}")
        path = bundled
    if path.is_dir():
        _from_run(path, student)
        return
    try:
        _from_gguf(path, student)
    except (OSError, ValueError, LookupError, RuntimeError) as error:
        raise InputError(f"start_from: {path} is not a GGUF that this trainer wrote") from error
