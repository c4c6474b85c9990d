"""A recipe is one TOML file that says what to train, on what, and for how long."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, ValidationError
from pydantic import model_validator as validator

from soda_trainer.errors import InputError

Weights = Literal["f16", "q8_0"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Source(Section):
    """Text from a file or from a command's output, relative to the recipe's folder."""

    file: Path | None = None
    command: str | None = None
    weight: PositiveFloat = 1

    @validator(mode="after")
    def has_one_origin(self) -> Self:
        if (self.file is None) == (self.command is None):
            raise ValueError("give either file or command")
        return self


class Input(Source):
    """A file that data commands name as `{key}`: one that exists, or a command's stored output."""

    # Each with a `{seed}` of its own, and as many at once as there are cores.
    runs: PositiveInt = 1


class Shape(Section):
    layers: PositiveInt
    width: PositiveInt
    heads: PositiveInt
    feed_forward: PositiveInt
    rope_theta: PositiveFloat = 10_000

    @validator(mode="after")
    def splits_into_heads(self) -> Self:
        if self.width // self.heads % 2 or self.width < self.heads:
            raise ValueError("width divided by heads must be even")
        return self


class Schedule(Section):
    steps: PositiveInt
    # When given, the schedule runs faster wherever the steps would overrun this time.
    minutes: PositiveFloat | None = None
    rows: PositiveInt
    row_tokens: PositiveInt
    muon_rate: PositiveFloat = 0.02
    adam_rate: PositiveFloat = 0.003
    weight_decay: float = Field(default=0.01, ge=0)
    warmup: float = Field(default=0.01, gt=0, le=1)
    decay: float = Field(default=0.6, gt=0, le=1)
    seed: int = 0
    workers: PositiveInt = 1
    shuffle: PositiveInt = 4096
    device: Literal["auto", "cpu", "cuda"] = "auto"
    # All four are on by default on a GPU. On a CPU, compiling needs a C++ compiler, and bfloat16 is
    # several times faster on some processors and half as fast on others.
    compile: bool | None = None
    bfloat16: bool | None = None
    flash_attention: bool = True
    cuda_graph: bool = True
    checkpoint_seconds: PositiveFloat = 120
    log_seconds: PositiveFloat = 10


class Recipe(Section):
    name: str = Field(pattern=r"^[\w.-]+$")
    vocabulary: Source
    data: list[Source] = Field(min_length=1)
    inputs: dict[Annotated[str, Field(pattern=r"^[\w-]+$")], Input] = {}
    model: Shape
    train: Schedule
    # An earlier run's --out folder, its GGUF file or a bundled model's name, of the same shape.
    start_from: Path | None = None
    weights: Weights = "f16"
    # Written into the GGUF as string keys.
    metadata: dict[str, str] = {}


Kind = TypeVar("Kind", bound=Section)


def load_recipe(path: Path, overrides: Sequence[str] = ()) -> Recipe:
    return load_toml(Recipe, path, overrides)


def load_toml(kind: type[Kind], path: Path, overrides: Sequence[str] = ()) -> Kind:
    """Each override is a line of TOML, such as `train.steps=100`."""
    place = str(path)
    try:
        fields = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        for override in overrides:
            place = f"--set {override}"
            for key, value in tomllib.loads(override).items():
                is_table = isinstance(value, dict) and key != "vocabulary"
                fields[key] = fields.get(key, {}) | value if is_table else value
        return kind.model_validate(fields)
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{place}: {error}") from error
    except ValidationError as error:
        first = error.errors()[0]
        parts = [str(path), ".".join(map(str, first["loc"])), first["msg"]]
        raise InputError(": ".join(filter(None, parts))) from error
