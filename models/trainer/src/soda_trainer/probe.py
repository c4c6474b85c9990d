"""Linear and MLP probes from a model's hidden states to numbers, beside an untrained control.

    soda-trainer probe CHECKPOINT rows.jsonl --out probes.json

Rows that name the same `probe` are fitted together. A row's features are the last hidden states
of its `prompts`, side by side, and each `fold` is predicted by a fit to all other rows.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import BaseModel, Field, FiniteFloat, NonNegativeInt, ValidationError
from transformers import PreTrainedTokenizerBase

from soda_trainer import regress
from soda_trainer.errors import InputError
from soda_trainer.hidden import control_for, last_states, load
from soda_trainer.recipe import Source
from soda_trainer.sources import read_rows


class Text(BaseModel):
    text: str = Field(min_length=1)

    def render(self, tokenizer: PreTrainedTokenizerBase) -> str:
        """As the start of a document."""
        return f"{tokenizer.eos_token}{self.text}"


class Chat(BaseModel):
    messages: list[dict[str, str]] = Field(min_length=1)
    prefill: str = ""

    def render(self, tokenizer: PreTrainedTokenizerBase) -> str:
        asked = tokenizer.apply_chat_template(
            self.messages, tokenize=False, add_generation_prompt=True
        )
        return f"{asked}{self.prefill}"


class ProbeRow(BaseModel):
    probe: str
    prompts: list[Text | Chat] = Field(min_length=1)
    targets: dict[str, FiniteFloat] = Field(min_length=1)
    fold: NonNegativeInt | None = None
    id: str | None = None
    """Asks for the row's prediction in the results."""


def read_probes(file: Path) -> dict[str, list[ProbeRow]]:
    probes: dict[str, list[ProbeRow]] = {}
    for place, fields in read_rows(Source(file=file), Path()):
        try:
            row = ProbeRow.model_validate(fields)
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(
                f"{place}: {'.'.join(map(str, first['loc']))}: {first['msg']}"
            ) from error
        rows = probes.setdefault(row.probe, [])
        rows.append(row)
        if len(row.prompts) != len(rows[0].prompts) or row.targets.keys() != rows[0].targets.keys():
            raise InputError(f"{place}: its prompts or targets differ from the probe's first row")
    if not probes:
        raise InputError(f"{file}: holds no rows")
    for name, rows in probes.items():
        folds = [row.fold for row in rows if row.fold is not None]
        if not folds or len(rows) - np.unique_counts(folds).counts.max() < regress.MIN_FITTED_ROWS:
            raise InputError(
                f"{file}: {name} needs a fold, and {regress.MIN_FITTED_ROWS} rows outside it"
            )
    return probes


def fit_probes(rows: list[ProbeRow], features: regress.Array, seed: int) -> dict[str, Any]:
    names = list(rows[0].targets)
    targets = np.array([[row.targets[name] for name in names] for row in rows], np.float32)
    folds = np.array([regress.UNSCORED if row.fold is None else row.fold for row in rows])
    scored = folds != regress.UNSCORED
    results: dict[str, Any] = {}
    for kind, regressor in regress.regressors(seed).items():
        predicted = regress.predict_folds(regressor, features, targets, folds)
        results[kind] = regress.scores(names, targets[scored], predicted[scored])
        results[kind]["predictions"] = {
            row.id: values.round(3).tolist()
            for row, values in zip(rows, predicted, strict=True)
            if row.id is not None and row.fold is not None
        }
    if len(rows[0].prompts) == 1:
        results["consistency"] = regress.consistency(features, targets, seed)
    return results


def probe(checkpoint: Path, rows_file: Path, out: Path, control: Path | None, seed: int) -> None:
    if out.exists():
        raise InputError(f"{out} already exists; choose another --out")
    probes = read_probes(rows_file)
    torch.manual_seed(seed)
    tokenizer, trained = load(checkpoint)
    models = {"model": trained, "control": control_for(trained, control)}
    results: dict[str, dict[str, Any]] = {}
    for name, rows in probes.items():
        rendered = [[prompt.render(tokenizer) for prompt in row.prompts] for row in rows]
        texts, places = np.unique(rendered, return_inverse=True)
        prompts = tokenizer(texts.tolist(), add_special_tokens=False).input_ids
        results[name] = {
            side: fit_probes(rows, last_states(model, prompts)[places].reshape(len(rows), -1), seed)
            for side, model in models.items()
        }
    record = {
        "checkpoint": str(checkpoint),
        "control": str(control) if control else "random weights",
        "seed": seed,
        "probes": results,
    }
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(json.dumps(record, indent=2, allow_nan=False) + "\n", encoding="utf-8")
