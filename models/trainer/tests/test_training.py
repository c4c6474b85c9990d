import itertools
import json
import sys
from pathlib import Path

import pytest
import torch
from conftest import ROOT

from soda_trainer import train
from soda_trainer.cli import main
from soda_trainer.errors import InputError
from soda_trainer.hidden import load
from soda_trainer.inherit import inherit
from soda_trainer.inputs import with_inputs
from soda_trainer.model import Student
from soda_trainer.muon import orthogonalise
from soda_trainer.recipe import Shape, load_recipe
from soda_trainer.sources import read_rows
from soda_trainer.vocabulary import Word, build_tokenizer

RECIPES = Path(__file__).parents[1] / "recipes"


def test_a_run_starts_from_an_earlier_ones_folder_or_gguf(recipe, trained, tmp_path):
    def first_loss(name, *overrides):
        short = "train = {steps = 2, warmup = 1, muon_rate = 1e-4, adam_rate = 1e-5}"
        train.train(load_recipe(recipe, [short, *overrides]), recipe.parent, tmp_path / name)
        return json.loads((tmp_path / name / "log.jsonl").read_text())["loss"]

    folder = first_loss("folder", f"start_from = '{trained}'")
    assert folder < first_loss("random") / 4
    assert first_loss("file", f"start_from = '{trained}/tiny.gguf'") == pytest.approx(folder, 0.02)


def test_a_bundled_models_tokens_are_matched_by_their_text(tmp_path):
    def student(heads):
        words = [Word(text="a new word"), Word(text=" (8,8)", parts=["row 8"])]
        shape = Shape(layers=4, width=128, heads=heads, feed_forward=384)
        return Student(shape, words, build_tokenizer(words), torch.device("cpu"))

    inherit(Path("soda-nano-maze"), tmp_path, ours := student(4))
    tokenizer, theirs = load(ROOT / "models/soda-nano-maze.gguf")
    cell = theirs.embed_tokens.weight[tokenizer.convert_tokens_to_ids(" (8,8)")]
    assert torch.equal(ours.reading()[ours.tokenizer.token_to_id(" (8,8)")], cell)
    assert torch.equal(
        ours.qwen.model.layers[3].mlp.up_proj.weight, theirs.layers[3].mlp.up_proj.weight
    )
    with pytest.raises(InputError, match=r"needs model\.heads = 4, not 2"):
        inherit(Path("soda-nano-maze"), tmp_path, student(2))


def test_an_input_is_made_once_and_keeps_its_finished_runs(recipe, tmp_path):
    (tmp_path / "make.py").write_text(
        "import os, sys\n"
        "open('calls', 'a').write('.')\n"
        "if os.path.getsize('calls') == 3: sys.exit(1)\n"
        "print(sys.argv[1], end='')"
    )
    made = f"inputs.games = {{command = '{sys.executable} make.py {{seed}}', runs = 3}}"
    given = load_recipe(recipe, [made, "data = [{command = 'cat {games}'}]"])
    out = tmp_path / "an out"
    with pytest.MonkeyPatch.context() as patch, pytest.raises(InputError, match="status 1"):
        patch.setattr("soda_trainer.inputs.cores", lambda: 1)
        with_inputs(given, tmp_path, out)
    for _ in range(2):
        (source,) = with_inputs(given, tmp_path, out).data
        assert len({seed for _, seed in read_rows(source, tmp_path)}) == 3
    assert (tmp_path / "calls").read_text() == "...."


@pytest.mark.parametrize("shape", [(2, 16, 48), (2, 48, 16)])
def test_orthogonalising_brings_singular_values_near_one(shape):
    torch.manual_seed(0)
    values = torch.linalg.svdvals(orthogonalise(torch.randn(shape) * 50))
    assert 0.6 < values.min() < values.max() < 1.3


def test_an_interrupted_run_resumes_from_its_checkpoint(recipe, tmp_path, monkeypatch):
    short = ["--set", "train = {steps = 6, log_seconds = 1e-9}"]
    command = ["train", str(recipe), "--out", str(tmp_path), *short]
    real = train.batches

    def interrupted(*arguments):
        yield from itertools.islice(real(*arguments), 4)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(train, "batches", interrupted)
        assert main(command) == 130
    assert main([*command, "--set", "train.seed=1"]) == 2
    assert main([*command, "--set", "train.log_seconds=2e-9"]) == 0
    log = (tmp_path / "log.jsonl").read_text().splitlines()
    # Each start's first step is untimed, and so not logged.
    assert [json.loads(line)["step"] for line in log] == [2, 3, 4, 6]


@pytest.mark.parametrize(
    ("rows", "override", "message"),
    [
        ("", "train.stepz=1", "train.stepz: Extra inputs"),
        ("", "train.steps=0", "train.steps: Input should be greater than 0"),
        ("", "model.heads=64", "must be even"),
        ("\n{oops", "train.steps=1", "rows.jsonl:2: not JSON"),
        ("", "start_from='nowhere'", "the bundled models are soda-"),
        ("", "start_from='.'", "holds no finished run"),
        ("", "start_from='tiny.toml'", "is not a GGUF that this trainer wrote"),
        ("", "inputs.games.file='nowhere'", "inputs.games.file: "),
        ('{"text": "a road"}', "train = {steps = 4, adam_rate = 1e30}", "has diverged"),
    ],
)
def test_bad_input_exits_with_2_and_its_cause(recipe, tmp_path, capsys, rows, override, message):
    (tmp_path / "rows.jsonl").write_text(rows)
    data = f"data=[{{file='{tmp_path / 'rows.jsonl'}'}}]"
    arguments = ["--out", str(tmp_path / "out"), "--set", data, "--set", override]
    (tmp_path / "words.jsonl").touch()
    arguments += ["--set", f"vocabulary.file = '{tmp_path / 'words.jsonl'}'"]
    assert main(["train", str(recipe), *arguments]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("path", sorted(RECIPES.glob("*.toml")), ids=lambda path: path.stem)
def test_each_recipe_is_valid_and_names_its_world(path):
    recipe = load_recipe(path)
    world = recipe.metadata["soda.world"].split(",")[0]
    for source in (recipe.vocabulary, *recipe.data):
        assert source.command.startswith(f"soda data {world} ")
