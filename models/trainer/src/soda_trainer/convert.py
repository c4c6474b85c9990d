"""Turns a model on the Hugging Face hub, a checkpoint or a training run into a new GGUF file."""

import io
import json
import re
import sys
from pathlib import Path
from typing import Any

from huggingface_hub import errors as hub
from huggingface_hub import snapshot_download
from tqdm import tqdm

from soda_trainer.errors import InputError
from soda_trainer.export import export, open_exportable
from soda_trainer.recipe import Weights

HUB_NAME = re.compile(r"(?:hf:|(?:https://)?(?:huggingface|hf)\.co/)?(\w[\w.-]*/\w[\w.-]*)/?")
DESCRIPTIONS = ["*.json", "*.jinja", "merges.txt"]
WEIGHTS = ["model*.safetensors"]


class _Bytes(tqdm):  # type: ignore[misc]
    """Reports a download as JSON lines, as training does. The hub's client keeps several bars."""

    reported = 0

    def __init__(self, *args: Any, **settings: Any) -> None:  # noqa: ANN401
        super().__init__(*args, **settings | {"file": io.StringIO(), "mininterval": 0.5})

    def display(self, msg: str | None = None, pos: int | None = None) -> None:
        if self.unit == "B" and self.total and self.n > _Bytes.reported:
            _Bytes.reported = self.n
            line = {"share": self.n / self.total, "megabytes": self.n / 1e6}
            print(json.dumps(line), file=sys.stderr, flush=True)


def _fetch(name: str, revision: str | None, patterns: list[str]) -> Path:
    try:
        return Path(
            snapshot_download(
                name,
                revision=revision,
                allow_patterns=patterns,
                ignore_patterns=["*/*"],
                tqdm_class=_Bytes if patterns == WEIGHTS else None,
            )
        )
    except hub.GatedRepoError as error:
        raise InputError(f"{name}: is gated; accept its terms and set HF_TOKEN") from error
    except hub.RevisionNotFoundError as error:
        raise InputError(f"{name}: has no revision {revision}") from error
    except hub.RepositoryNotFoundError as error:
        cause = "is no folder here and no model on Hugging Face; a private one needs HF_TOKEN"
        raise InputError(f"{name}: {cause}") from error
    except hub.HFValidationError as error:
        raise InputError(f"{name}: {error}") from error
    except (hub.LocalEntryNotFoundError, hub.HfHubHTTPError) as error:
        cause = str(error.__cause__ or error).strip().splitlines()[0]
        raise OSError(f"{name}: is no folder here, and Hugging Face gave: {cause}") from error


def _download(name: str, revision: str | None) -> Path:
    """The weights come last, so that a model that cannot be exported costs no large download."""
    folder = _fetch(name, revision, DESCRIPTIONS)
    if not (folder / "config.json").is_file():
        hint = f"if it holds GGUF files, run it as it is with --model hf:{name}"
        raise InputError(f"{name}: has no config.json; {hint}")
    try:
        open_exportable(folder)
    except InputError as error:
        raise InputError(str(error).replace(str(folder), name)) from error
    if not any(folder.glob(WEIGHTS[0])):
        print(f"Downloading the weights of {name} into {folder.parents[2]}", file=sys.stderr)
    return _fetch(name, revision, WEIGHTS)


def _run_metadata(run: Path) -> dict[str, str]:
    """What a training run's recipe says of its model, such as the task."""
    records = [path for path in (run / "recipe.json", run / "stage.json") if path.is_file()]
    return dict(json.loads(records[0].read_text(encoding="utf-8"))["metadata"]) if records else {}


def convert(model: str, out: Path, weights: Weights, revision: str | None) -> None:
    if out.exists():
        raise InputError(f"{out} already exists; choose another --out")
    folder = Path(model)
    if (folder / "model/config.json").is_file():
        export(folder / "model", out, weights, _run_metadata(folder))
    elif folder.is_dir():
        export(folder, out, weights, {})
    elif named := HUB_NAME.fullmatch(model):
        export(_download(named[1], revision), out, weights, {})
    else:
        raise InputError(f"{model}: expected a folder, or a Hugging Face name like USER/MODEL")
