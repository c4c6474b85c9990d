"""Reads JSONL rows from the files and commands that a recipe names."""

import json
import os
import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from soda_trainer.errors import InputError
from soda_trainer.recipe import Source

Row = tuple[str, Any]
"""Where a row came from, and its parsed JSON."""


def argv_of(command: str) -> list[str]:
    """`soda` stands for the JSON array in SODA_COMMAND when that is set: the calling install."""
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise InputError(f"`{command}`: {error}") from error
    if not words:
        raise InputError("a command is empty")
    if words[0] == "soda" and (own := os.environ.get("SODA_COMMAND")):
        return [*json.loads(own), *words[1:]]
    return words


def _command_lines(command: str, folder: Path) -> Iterator[str]:
    with subprocess.Popen(
        argv_of(command), cwd=folder, stdout=subprocess.PIPE, encoding="utf-8"
    ) as process:
        assert process.stdout is not None
        yield from process.stdout
    if process.returncode != 0:
        raise InputError(f"`{command}` exited with status {process.returncode}")


def _file_lines(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8-sig") as file:
        yield from file


def read_rows(source: Source, folder: Path, seed: int = 0) -> Iterator[Row]:
    """One pass. `{seed}` in a command is replaced."""
    if source.command is not None:
        name = source.command.replace("{seed}", str(seed))
        lines = _command_lines(name, folder)
    else:
        name = str(folder / str(source.file))
        lines = _file_lines(Path(name))
    number = 0
    try:
        for number, line in enumerate(lines, start=1):
            if line.strip():
                yield f"{name}:{number}", json.loads(line)
    except json.JSONDecodeError as error:
        raise InputError(f"{name}:{number}: not JSON: {error.msg}") from error
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"{name}: {error}") from error
