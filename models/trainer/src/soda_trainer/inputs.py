"""Makes the files that a recipe's data commands read, such as an engine's labelled games."""

import random
import shlex
import shutil
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from soda_trainer.batches import cores
from soda_trainer.errors import InputError
from soda_trainer.recipe import Input, Recipe, Source
from soda_trainer.sources import argv_of


class _Runs:
    """Runs commands side by side. A file appears only when its command has ended well."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.pool = ThreadPoolExecutor(cores())
        self.processes: list[subprocess.Popen[bytes]] = []

    def run(self, command: str, file: Path) -> None:
        if file.exists():
            return
        with (partial := file.with_suffix(".partial")).open("wb") as output:
            try:
                process = subprocess.Popen(argv_of(command), cwd=self.folder, stdout=output)
            except OSError as error:
                raise InputError(f"{command}: {error}") from error
            self.processes.append(process)
            if process.wait() != 0:
                raise InputError(f"`{command}` exited with status {process.returncode}")
        partial.replace(file)

    def close(self) -> None:
        self.pool.shutdown(wait=False, cancel_futures=True)
        for process in self.processes:
            process.kill()


def _make(key: str, given: Input, folder: Path, seed: int, file: Path) -> None:
    """The runs that an interrupted attempt finished are kept."""
    store = file.with_suffix(".runs")
    store.mkdir(parents=True, exist_ok=True)
    rng = random.Random(f"{key} {seed}")
    pieces = [store / f"{i}.jsonl" for i in range(given.runs)]
    commands = [str(given.command).replace("{seed}", str(rng.getrandbits(48))) for _ in pieces]
    print(f"Making {file} with {given.runs} runs of `{given.command}`", file=sys.stderr)
    runs = _Runs(folder)
    try:
        for done, _ in enumerate(runs.pool.map(runs.run, commands, pieces), start=1):
            print(f"{key}: {done} of {given.runs} runs done", file=sys.stderr)
    finally:
        runs.close()
    with (partial := file.with_suffix(".partial")).open("wb") as whole:
        for piece in pieces:
            whole.write(piece.read_bytes().rstrip(b"\n") + b"\n")
    partial.replace(file)
    shutil.rmtree(store)


def with_inputs(recipe: Recipe, folder: Path, out: Path) -> Recipe:
    """Makes the inputs that `out` lacks, and writes each one's path for `{key}` in the commands."""
    paths = {}
    for key, given in recipe.inputs.items():
        if given.file is None:
            # Named after all that decides its content, so that a changed recipe makes it anew.
            tag = zlib.crc32(f"{given.model_dump_json()} {recipe.train.seed}".encode())
            file = out / "inputs" / f"{key}-{tag:08x}.jsonl"
            if not file.exists():
                _make(key, given, folder, recipe.train.seed, file)
        elif not (file := folder / given.file).is_file():
            raise InputError(f"inputs.{key}.file: {file}: no such file")
        paths[f"{{{key}}}"] = shlex.quote(str(file.resolve()))

    def filled(source: Source) -> Source:
        command = source.command
        for mark, path in paths.items():
            command = command and command.replace(mark, path)
        return source.model_copy(update={"command": command})

    return recipe.model_copy(update={"data": [filled(source) for source in recipe.data]})
