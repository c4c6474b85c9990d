"""A model's last hidden state at the end of each prompt."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer, models
from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForCausalLM,
    AutoTokenizer,
    PreTrainedModel,
    PreTrainedTokenizerFast,
)

from soda_trainer.errors import InputError

BATCH_PROMPTS = 64


def _gguf_tokenizer(
    fields: Mapping[str, gguf.ReaderField], converted: PreTrainedTokenizerFast
) -> PreTrainedTokenizerFast:
    """transformers cuts up every added word that holds a space, so its vocabulary is put right."""
    texts, kinds, merges = (
        fields[f"tokenizer.ggml.{key}"].contents() for key in ("tokens", "token_type", "merges")
    )
    vocabulary = {text: i for i, text in enumerate(texts)}
    tokenizer = Tokenizer(models.BPE(vocabulary, [tuple(merge.split(" ")) for merge in merges]))
    tokenizer.pre_tokenizer = converted.backend_tokenizer.pre_tokenizer
    whole = (gguf.TokenType.USER_DEFINED, gguf.TokenType.CONTROL)
    tokenizer.add_tokens([text for text, kind in zip(texts, kinds, strict=True) if kind in whole])
    return PreTrainedTokenizerFast(
        tokenizer_object=tokenizer,
        eos_token=converted.eos_token,
        chat_template=converted.chat_template,
    )


def _load_gguf(file: Path) -> tuple[Any, Any]:
    fields = gguf.GGUFReader(file).fields
    source: dict[str, Any] = {"pretrained_model_name_or_path": file.parent, "gguf_file": file.name}
    config = AutoConfig.from_pretrained(**source)
    # transformers does not read this key, and would take Qwen3's usual size.
    if head_size := fields.get(f"{config.model_type}.attention.key_length"):
        config.head_dim = head_size.contents()
    model = AutoModelForCausalLM.from_pretrained(**source, config=config, dtype=torch.float32)
    converted: Any = AutoTokenizer.from_pretrained(**source)
    return _gguf_tokenizer(fields, converted), model.base_model


def load(checkpoint: Path) -> tuple[Any, Any]:
    """The tokenizer and the model, from a transformers folder or a GGUF file."""
    if not checkpoint.exists():
        raise InputError(f"{checkpoint}: no such checkpoint")
    try:
        if checkpoint.is_file():
            return _load_gguf(checkpoint)
        model = AutoModelForCausalLM.from_pretrained(checkpoint, dtype=torch.float32)
        return AutoTokenizer.from_pretrained(checkpoint), model.base_model
    except (OSError, ValueError, LookupError) as error:
        raise InputError(f"{checkpoint}: not a checkpoint: {error}") from error


def control_for(model: PreTrainedModel, checkpoint: Path | None) -> PreTrainedModel:
    """The same shape with random weights, or a checkpoint with random rows for any added tokens."""
    control: PreTrainedModel
    if checkpoint is None:
        control = AutoModel.from_config(model.config, dtype=torch.float32)
    else:
        _, control = load(checkpoint)
        control.resize_token_embeddings(model.config.vocab_size, mean_resizing=False)
    return control


@torch.inference_mode()
def last_states(model: PreTrainedModel, prompts: Sequence[Sequence[int]]) -> NDArray[np.float32]:
    """(prompts, width). Padding follows the last token, so no state depends on it."""
    model.eval().to("cuda" if torch.cuda.is_available() else "cpu")
    states = np.zeros((len(prompts), model.config.hidden_size), np.float32)
    by_length = sorted(range(len(prompts)), key=lambda i: len(prompts[i]))
    for start in range(0, len(prompts), BATCH_PROMPTS):
        batch = by_length[start : start + BATCH_PROMPTS]
        rows = [torch.tensor(prompts[i]) for i in batch]
        ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True).to(model.device)
        hidden = model(input_ids=ids, use_cache=False).last_hidden_state
        states[batch] = hidden[range(len(batch)), [len(row) - 1 for row in rows]].cpu().numpy()
    return states
