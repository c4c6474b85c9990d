"""A Qwen3 from random weights, whose words share parts of their embeddings while it trains."""

from collections.abc import Sequence
from pathlib import Path

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedTokenizerFast, Qwen3Config, Qwen3ForCausalLM

from soda_trainer.batches import IGNORED, Batch
from soda_trainer.recipe import Shape
from soda_trainer.vocabulary import CHAT_TEMPLATE, END, Word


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


class Student(nn.Module):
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
        config._attn_implementation = "sdpa"
        self.qwen = Qwen3ForCausalLM(config)
        self.qwen.model.embed_tokens.requires_grad_(False)
        self.qwen.lm_head.requires_grad_(False)
        membership = _membership(words, tokenizer)
        self.reading = Table(membership, shape.width, scale=0.3)
        self.writing = Table(membership, shape.width, scale=0.01)
        self.to(device)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The mean loss, and the number of replies with any token wrong."""
        ids, positions, starts, targets = (
            torch.from_numpy(array).to(self.qwen.device, non_blocking=True).long()  # (B, T)
            for array in (batch.ids, batch.positions, batch.starts, batch.targets)
        )
        columns = torch.arange(ids.size(1), device=ids.device)
        opening = positions.gather(1, starts)
        visible = ((columns >= starts[..., None]) | (columns < opening[..., None])).tril()
        dtype = torch.bfloat16 if torch.is_autocast_enabled(ids.device.type) else torch.float32
        mask = torch.zeros_like(visible, dtype=dtype).masked_fill_(~visible, -torch.inf)
        hidden = self.qwen.model(
            inputs_embeds=functional.embedding(ids, self.reading().float()),
            position_ids=positions,
            attention_mask={"full_attention": mask[:, None]},
            use_cache=False,
        ).last_hidden_state
        taught = targets != IGNORED
        logits = functional.linear(hidden[taught], self.writing())  # (N, V)
        loss = functional.cross_entropy(logits, targets[taught])
        example = (starts == columns).flatten().cumsum(0)[taught.flatten()]
        return loss, example[logits.argmax(-1) != targets[taught]].unique().count_nonzero()

    @torch.no_grad()
    def save_pretrained(self, folder: Path) -> None:
        """Folds the parts in, leaving an ordinary transformers checkpoint."""
        self.qwen.model.embed_tokens.weight.copy_(self.reading())
        self.qwen.lm_head.weight.copy_(self.writing())
        self.qwen.save_pretrained(folder)
        PreTrainedTokenizerFast(
            tokenizer_object=self.tokenizer, eos_token=END, chat_template=CHAT_TEMPLATE
        ).save_pretrained(folder)
