"""Muon and AdamW as the one optimizer that TRL takes."""

import torch
from torch import nn
from torch.optim import AdamW, Optimizer
from transformers import TrainingArguments

from soda_trainer.muon import Muon


class MuonWithAdamW(Optimizer):
    def __init__(self, model: nn.Module, muon_rate: float, args: TrainingArguments) -> None:
        blocks = model.get_submodule("model.layers")
        matrices = {p: None for p in blocks.parameters() if p.ndim == 2}
        others = [p for p in model.parameters() if p not in matrices]
        betas = (args.adam_beta1, args.adam_beta2)
        dtype = torch.bfloat16 if args.bf16 else torch.float32
        self.muon = Muon(matrices, muon_rate, args.weight_decay, dtype)
        self.adam = AdamW(others, args.learning_rate, betas, args.adam_epsilon, weight_decay=0)
        super().__init__([*self.adam.param_groups, *self.muon.param_groups], {})

    def step(self, closure: None = None) -> None:  # type: ignore[override]
        # Loading a checkpoint replaces the groups and the state.
        self.adam.param_groups = self.param_groups[:1]
        self.muon.param_groups = self.param_groups[1:]
        for part in (self.adam, self.muon):
            part.state = self.state
            part.step()
