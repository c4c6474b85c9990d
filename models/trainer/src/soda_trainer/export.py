"""Writes a Qwen or Llama checkpoint, with its tokenizer and chat template, as a GGUF file."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import gguf
import torch
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoTokenizer,
    PreTrainedConfig,
    TokenizersBackend,
)
from transformers.modeling_rope_utils import ROPE_INIT_FUNCTIONS

from soda_trainer.errors import InputError
from soda_trainer.recipe import Weights

ARCHITECTURES = {
    "qwen3": gguf.MODEL_ARCH.QWEN3,
    "qwen2": gguf.MODEL_ARCH.QWEN2,
    "llama": gguf.MODEL_ARCH.LLAMA,
}
Q8_BLOCK = 32


def _pre_tokenizer_name(spec: dict[str, Any] | None) -> str:
    """llama.cpp keeps each way of splitting text under a name."""
    first: dict[str, Any] = spec.get("pretokenizers", [spec])[0] if spec else {"type": None}
    pattern = first.get("pattern", {}).get("Regex", "")
    if first["type"] == "ByteLevel":
        return "gpt-2"
    if first["type"] == "Digits":
        return "smollm"
    if r"|\p{N}{1,3}|" in pattern:
        return "llama-bpe"
    if r"|\p{N}|" in pattern:
        return "qwen2"
    raise InputError("only byte-level BPE tokenizers like Qwen's, Llama 3's or SmolLM's export")


def open_exportable(name: str | Path) -> tuple[PreTrainedConfig, TokenizersBackend]:
    """Reads no weights, so that a model can be refused before it trains."""
    try:
        config, tokenizer = AutoConfig.from_pretrained(name), AutoTokenizer.from_pretrained(name)
    except (OSError, ValueError) as error:
        raise InputError(f"{name}: cannot be loaded: {str(error).splitlines()[0]}") from error
    if config.model_type not in ARCHITECTURES:
        known = ", ".join(ARCHITECTURES)
        raise InputError(f"{name}: cannot export {config.model_type}, only {known}")
    rope = config.rope_parameters["rope_type"]
    if rope != "default" and (config.model_type, rope) != ("llama", "llama3"):
        raise InputError(f"{name}: cannot export {rope} RoPE")
    if getattr(config, "sliding_window", None):
        raise InputError(f"{name}: cannot export sliding-window attention")
    if not tokenizer.chat_template:
        raise InputError(f"{name}: the tokenizer has no chat template")
    if not isinstance(tokenizer, TokenizersBackend):
        raise InputError(f"{name}: cannot export a SentencePiece tokenizer")
    _pre_tokenizer_name(json.loads(tokenizer.backend_tokenizer.to_str())["pre_tokenizer"])
    return config, tokenizer


def _add_tokenizer(writer: gguf.GGUFWriter, tokenizer: TokenizersBackend, size: int) -> None:
    spec = json.loads(tokenizer.backend_tokenizer.to_str())
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_pre_tokenizer_name(spec["pre_tokenizer"]))
    texts = [f"[PAD{i}]" for i in range(size)]
    kinds = [gguf.TokenType.UNUSED] * size
    for text, i in spec["model"]["vocab"].items():
        texts[i], kinds[i] = text, gguf.TokenType.NORMAL
    for added in spec["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        texts[added["id"]], kinds[added["id"]] = added["content"], kind
    writer.add_token_list(texts)
    writer.add_token_types(kinds)
    merges = spec["model"]["merges"]
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in merges])

    writer.add_chat_template(tokenizer.chat_template)
    writer.add_eos_token_id(tokenizer.eos_token_id)
    has_bos = tokenizer.bos_token_id is not None
    writer.add_bos_token_id(tokenizer.bos_token_id if has_bos else tokenizer.eos_token_id)
    writer.add_add_bos_token(tokenizer.encode("") == [tokenizer.bos_token_id])


def _interleave_halves(weight: torch.Tensor, heads: int) -> torch.Tensor:
    """llama.cpp's Llama rotates neighbouring pairs; transformers rotates a head's two halves."""
    return weight.reshape(heads, 2, -1, *weight.shape[1:]).transpose(1, 2).reshape(weight.shape)


def _rope_divisors(config: PreTrainedConfig) -> torch.Tensor:
    """llama.cpp takes Llama 3's scaling as one divisor for each of the plain frequencies."""
    scaled: torch.Tensor = ROPE_INIT_FUNCTIONS["llama3"](config)[0]
    exponents = torch.arange(len(scaled)) / len(scaled)
    return torch.pow(config.rope_parameters["rope_theta"], -exponents) / scaled


def _add_tensor(writer: gguf.GGUFWriter, name: str, weight: torch.Tensor, weights: Weights) -> None:
    if weight.ndim != 2:
        writer.add_tensor(name, weight.float().numpy())
    elif weights == "q8_0" and weight.size(-1) % Q8_BLOCK == 0:
        kind = gguf.GGMLQuantizationType.Q8_0
        writer.add_tensor(name, gguf.quantize(weight.float().numpy(), kind), raw_dtype=kind)
    else:
        writer.add_tensor(name, weight.half().numpy())


def export(folder: Path, out: Path, weights: Weights, metadata: Mapping[str, str]) -> None:
    if (folder / "adapter_config.json").is_file():
        raise InputError(f"{folder} is an adapter; run `soda-trainer merge` on it first")
    for name in ("config.json", "tokenizer.json"):
        if not (folder / name).is_file():
            raise InputError(f"{folder}: no {name}; expected a transformers checkpoint")
    config, tokenizer = open_exportable(folder)
    head_size = getattr(config, "head_dim", config.hidden_size // config.num_attention_heads)

    partial = out.with_suffix(".partial")
    writer = gguf.GGUFWriter(partial, config.model_type)
    writer.add_name(out.stem)
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{weights.upper()}"])
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_key_length(head_size)
    writer.add_value_length(head_size)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])
    for key, value in metadata.items():
        writer.add_string(key, value)
    _add_tokenizer(writer, tokenizer, config.vocab_size)
    if config.rope_parameters["rope_type"] == "llama3":
        _add_tensor(writer, "rope_freqs.weight", _rope_divisors(config), weights)

    names = gguf.get_tensor_name_map(ARCHITECTURES[config.model_type], config.num_hidden_layers)
    heads = {"q_proj": config.num_attention_heads, "k_proj": config.num_key_value_heads}
    # Tied output weights are listed once, and llama.cpp then reuses the embeddings.
    for name, parameter in AutoModelForCausalLM.from_pretrained(folder).named_parameters():
        weight = parameter.detach()
        if config.model_type == "llama" and (projection := name.split(".")[-2]) in heads:
            weight = _interleave_halves(weight, heads[projection])
        stored = names.get_name(name, try_suffixes=(".weight", ".bias"))
        if stored is None:
            raise InputError(f"{folder}: llama.cpp has no place for the tensor {name}")
        _add_tensor(writer, stored, weight, weights)

    out.parent.mkdir(parents=True, exist_ok=True)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    partial.replace(out)
