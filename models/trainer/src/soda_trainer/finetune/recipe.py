"""The recipe of one stage. Whatever TRL has a setting for goes to TRL unchanged."""

from typing import Any, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt
from pydantic import model_validator as validator

from soda_trainer.recipe import Section, Shape, Source, Weights


class Lora(Section):
    rank: PositiveInt
    alpha: PositiveInt
    dropout: float = Field(default=0, ge=0, lt=1)


class StageRecipe(Section):
    name: str = Field(pattern=r"^[\w.-]+$")
    # Tells `soda train` which to run. It is no part of a run's record, as the command is not.
    stage: Literal["sft", "grpo"] | None = Field(default=None, exclude=True)
    # A Hugging Face model's name, a checkpoint's folder, or an earlier stage's --out.
    start_from: str | None = Field(default=None, min_length=1)
    # In place of `start_from`: a Qwen3 of this shape, from random weights.
    model: Shape | None = None
    vocabulary: Source | None = None
    data: list[Source] = Field(min_length=1)
    # Without it, every weight trains.
    lora: Lora | None = None
    # When given, Muon trains the blocks' matrices at this rate, and AdamW only the rest.
    muon_rate: PositiveFloat | None = None
    # Fields of trl.SFTConfig or trl.GRPOConfig.
    trl: dict[str, Any] = Field(default_factory=dict)
    weights: Weights = "f16"
    metadata: dict[str, str] = Field(default_factory=dict)

    @validator(mode="after")
    def is_consistent(self) -> Self:
        if self.model and self.start_from:
            raise ValueError("give either start_from or model")
        if self.lora and (self.model or self.muon_rate):
            raise ValueError("lora goes with neither model nor muon_rate")
        if any(source.weight != 1 for source in self.data):
            raise ValueError("data takes no weight here: an epoch reads every row once")
        if "output_dir" in self.trl:
            raise ValueError("give --out in place of trl.output_dir")
        return self
