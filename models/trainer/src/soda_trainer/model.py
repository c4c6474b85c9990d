"""A Qwen3 from random weights, whose words share parts of their embeddings while it trains."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedTokenizerFast, Qwen3Config, Qwen3ForCausalLM
from transformers.models.qwen3.modeling_qwen3 import Qwen3DecoderLayer, Qwen3RMSNorm

from soda_trainer.batches import Tokens
from soda_trainer.recipe import Shape
from soda_trainer.vocabulary import CHAT_TEMPLATE, END, Word

Attend = Callable[[Tensor, Tensor, Tensor], Tensor]


class Table(nn.Module):
    """One vector per token: its own, plus those of its parts (a cell's row and column, say)."""

    membership: Tensor

    def __init__(self, membership: Tensor, width: int, scale: float) -> None:
        super().__init__()
        tokens, parts = membership.shape
        self.register_buffer("membership", membership)
        self.own = nn.Parameter(torch.randn(tokens, width) * scale)
        self.shared = nn.Parameter(torch.randn(parts, width) * scale)

    def forward(self) -> Tensor:
        return self.own + self.membership @ self.shared


def _membership(words: Sequence[Word], tokenizer: Tokenizer) -> Tensor:
    parts = {part: i for i, part in enumerate(sorted({p for word in words for p in word.parts}))}
    membership = torch.zeros(tokenizer.get_vocab_size(), len(parts))
    for word in words:
        membership[tokenizer.token_to_id(word.text), [parts[p] for p in word.parts]] = 1
    return membership


def _normed(norm: Qwen3RMSNorm, x: Tensor) -> Tensor:
    return functional.rms_norm(x.float(), norm.weight.shape, norm.weight, norm.variance_epsilon)


def _rotated(x: Tensor, turn: tuple[Tensor, Tensor]) -> Tensor:
    (a, b), (cos, sin) = x.chunk(2, -1), turn
    return torch.cat([a * cos - b * sin, b * cos + a * sin], -1)


def _block(
    layer: Qwen3DecoderLayer, x: Tensor, turn: tuple[Tensor, Tensor], attend: Attend
) -> Tensor:
    """What transformers' Qwen3 layer computes, on one long run of tokens."""
    own = layer.self_attn
    joined = torch.cat([own.q_proj.weight, own.k_proj.weight, own.v_proj.weight])
    projected = functional.linear(_normed(layer.input_layernorm, x), joined)
    q, k, v = projected.unflatten(1, (3, -1, own.head_dim)).unbind(1)  # (N, heads, head_size)
    q = _rotated(_normed(own.q_norm, q), turn).to(v.dtype)
    k = _rotated(_normed(own.k_norm, k), turn).to(v.dtype)
    x = x + own.o_proj(attend(q, k, v.contiguous()).flatten(1))
    out: Tensor = x + layer.mlp(_normed(layer.post_attention_layernorm, x))
    return out


def _head(
    norm: Qwen3RMSNorm, table: Tensor, x: Tensor, targets: Tensor, weights: Tensor
) -> tuple[Tensor, Tensor]:
    logits = functional.linear(_normed(norm, x), table).float()  # (N, vocabulary)
    losses = functional.cross_entropy(logits, targets, reduction="none")
    return (losses * weights).sum() / weights.sum().clamp(1e-6), logits.argmax(-1) != targets


class Student(nn.Module):
    """transformers' own modules hold the weights, so that it can save them."""

    def __init__(
        self, shape: Shape, words: Sequence[Word], tokenizer: Tokenizer, device: torch.device
    ) -> None:
        super().__init__()
        self.tokenizer = tokenizer
        config = Qwen3Config(
            vocab_size=tokenizer.get_vocab_size(),
            hidden_size=shape.width,
            intermediate_size=shape.feed_forward,
            num_hidden_layers=shape.layers,
            num_attention_heads=shape.heads,
            num_key_value_heads=shape.heads,
            head_dim=shape.width // shape.heads,
            rope_parameters={"rope_type": "default", "rope_theta": shape.rope_theta},
            tie_word_embeddings=False,
            eos_token_id=tokenizer.token_to_id(END),
        )
        self.qwen = Qwen3ForCausalLM(config)
        self.qwen.model.embed_tokens.requires_grad_(False)
        self.qwen.lm_head.requires_grad_(False)
        membership = _membership(words, tokenizer)
        self.reading = Table(membership, shape.width, scale=0.3)
        self.writing = Table(membership, shape.width, scale=0.01)
        self.block, self.head = _block, _head
        self.to(device)

    def compile_parts(self, head_too: bool) -> None:
        """The blocks are alike, so one compiles for all."""
        self.block = torch.compile(_block, dynamic=False)
        if head_too:
            self.head = torch.compile(_head, dynamic=False)

    def forward(self, tokens: Tokens, attend: Attend, static: bool) -> tuple[Tensor, Tensor]:
        """The mean loss, and the number of examples with any learned token wrong.

        With `static`, no shape depends on the data and nothing waits for the device. Without it,
        only the learned tokens are scored, which is less work.
        """
        model: Any = self.qwen.model
        angles = tokens.positions.view(-1, 1, 1) * model.rotary_emb.inv_freq
        turn = (angles.cos(), angles.sin())
        x = functional.embedding(tokens.ids.flatten(), self.reading().float())  # (N, width)
        for layer in model.layers:
            x = self.block(layer, x, turn, attend)

        targets, weights = tokens.targets.flatten(), tokens.weights.flatten()
        example = tokens.firsts().cumsum(0) - 1
        mistakes = torch.zeros_like(weights)
        if not static:
            learned = weights.nonzero().flatten()
            x, targets, weights, example = (
                t.index_select(0, learned) for t in (x, targets, weights, example)
            )
        loss, wrong = self.head(model.norm, self.writing(), x, targets, weights)
        return loss, (mistakes.index_add_(0, example, wrong * weights) > 0).sum()

    @torch.no_grad()
    def save_pretrained(self, folder: Path) -> None:
        """Folds the parts in, leaving an ordinary transformers checkpoint."""
        self.qwen.model.embed_tokens.weight.copy_(self.reading())
        self.qwen.lm_head.weight.copy_(self.writing())
        self.qwen.save_pretrained(folder)
        PreTrainedTokenizerFast(
            tokenizer_object=self.tokenizer, eos_token=END, chat_template=CHAT_TEMPLATE
        ).save_pretrained(folder)
