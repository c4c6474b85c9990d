"""Writes a Qwen or Llama checkpoint, with its tokenizer and chat template, as a GGUF file."""

import json
import math
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from transformers import AutoConfig, AutoTokenizer, PreTrainedConfig, TokenizersBackend

from soda_trainer.errors import InputError
from soda_trainer.recipe import Weights
from soda_trainer.tensors import Floats, Stored, stored_tensors, write_tensors

ARCHITECTURES = {
    "qwen3": gguf.MODEL_ARCH.QWEN3,
    "qwen2": gguf.MODEL_ARCH.QWEN2,
    "llama": gguf.MODEL_ARCH.LLAMA,
}
BLOCK_WEIGHTS = "attn_norm attn_q attn_k attn_v attn_output ffn_norm ffn_gate ffn_up ffn_down"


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
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise InputError(f"{name}: cannot be loaded: {str(error).splitlines()[0]}") from error
    if config.model_type not in ARCHITECTURES:
        known = ", ".join(ARCHITECTURES)
        raise InputError(f"{name}: cannot export {config.model_type}, only {known}")
    if getattr(config, "quantization_config", None):
        raise InputError(f"{name}: is quantized; give the model that it was made from")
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


def _interleave_halves(stored: Stored, heads: int) -> Floats:
    """llama.cpp's Llama rotates neighbouring pairs; transformers rotates a head's two halves."""
    halves = stored.read().reshape(heads, 2, -1, *stored.shape[1:])
    return halves.swapaxes(1, 2).reshape(stored.shape)


def _rope_divisors(rope: Mapping[str, Any], head_size: int) -> Floats:
    """llama.cpp takes Llama 3's scaling as one divisor for each of the plain frequencies."""
    frequencies = rope["rope_theta"] ** -(np.arange(0, head_size, 2) / head_size)
    turns = rope["original_max_position_embeddings"] * frequencies / math.tau
    low, high = rope["low_freq_factor"], rope["high_freq_factor"]
    unscaled = np.clip((turns - low) / (high - low), 0, 1)
    return np.asarray(1 / (unscaled + (1 - unscaled) / rope["factor"]), np.float32)


def _tensors(folder: Path, config: PreTrainedConfig, head_size: int) -> dict[str, Stored]:
    """Under llama.cpp's names, and laid out as it reads them."""
    names = gguf.get_tensor_name_map(ARCHITECTURES[config.model_type], config.num_hidden_layers)
    heads = {"q_proj": config.num_attention_heads, "k_proj": config.num_key_value_heads}
    tensors: dict[str, Stored] = {}
    for name, stored in stored_tensors(folder).items():
        if name.endswith("rotary_emb.inv_freq"):
            continue
        placed = names.get_name(name, try_suffixes=(".weight", ".bias"))
        if placed is None:
            raise InputError(f"{folder}: llama.cpp has no place for the tensor {name}")
        if config.model_type == "llama" and (projection := name.split(".")[-2]) in heads:
            stored = Stored(stored.shape, partial(_interleave_halves, stored, heads[projection]))
        tensors[placed] = stored

    blocks = range(config.num_hidden_layers)
    needed = [f"blk.{block}.{part}" for block in blocks for part in BLOCK_WEIGHTS.split()]
    needed += ["token_embd", "output_norm", *([] if config.tie_word_embeddings else ["output"])]
    if missing := [name for name in needed if f"{name}.weight" not in tensors]:
        raise InputError(f"{folder}: the weights lack {missing[0]}, which config.json calls for")
    # Without output weights, llama.cpp reuses the embeddings.
    output = tensors.get("output.weight") if config.tie_word_embeddings else None
    if output and np.array_equal(output.read(), tensors["token_embd.weight"].read()):
        del tensors["output.weight"]
    if config.rope_parameters["rope_type"] == "llama3":
        divisors = _rope_divisors(config.rope_parameters, head_size)
        tensors["rope_freqs.weight"] = Stored(divisors.shape, divisors.copy)
    return tensors


def export(folder: Path, out: Path, weights: Weights, metadata: Mapping[str, str]) -> None:
    if (folder / "adapter_config.json").is_file():
        raise InputError(f"{folder} is an adapter; run `soda trainer merge` on it first")
    for name in ("config.json", "tokenizer.json"):
        if not (folder / name).is_file():
            raise InputError(f"{folder}: no {name}; expected a transformers checkpoint")
    config, tokenizer = open_exportable(folder)
    head_size = getattr(config, "head_dim", config.hidden_size // config.num_attention_heads)
    tensors = _tensors(folder, config, head_size)

    unfinished = out.with_name(f"{out.name}.partial")
    writer = gguf.GGUFWriter(unfinished, config.model_type)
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

    out.parent.mkdir(parents=True, exist_ok=True)
    try:
        write_tensors(writer, tensors, gguf.GGMLQuantizationType[weights.upper()])
        writer.close()
        unfinished.replace(out)
    finally:
        unfinished.unlink(missing_ok=True)
