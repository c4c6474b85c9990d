import itertools
import json
from pathlib import Path

import pytest
import torch

from soda_trainer import train
from soda_trainer.batches import IGNORED, Encoded, encode, pack
from soda_trainer.cli import main
from soda_trainer.model import Student
from soda_trainer.muon import orthogonalise
from soda_trainer.recipe import Shape, load_recipe
from soda_trainer.vocabulary import build_tokenizer


def test_the_loss_falls_on_the_last_reply_only():
    tokenizer = build_tokenizer([])
    turns = [("user", "q"), ("assistant", "wrong"), ("user", "again"), ("assistant", "right")]
    messages = [{"role": role, "content": content} for role, content in turns]
    batch = next(pack(itertools.repeat(encode(("", {"messages": messages}), tokenizer)), 1, 70))
    targets = batch.targets[batch.targets != IGNORED].tolist()
    assert tokenizer.decode(targets, skip_special_tokens=False) == "right<|im_end|>" * 2
    first = int((batch.targets[0] != IGNORED).argmax())
    assert tokenizer.id_to_token(batch.ids[0, first]) == "assistant\n"


def test_packed_examples_do_not_see_each_other():
    torch.manual_seed(0)
    shape = Shape(layers=2, width=32, heads=2, feed_forward=32)
    student = Student(shape, [], build_tokenizer([]), torch.device("cpu"))
    torch.nn.init.normal_(student.writing.own)

    def loss(*examples):
        batch = next(pack(itertools.cycle(examples), 1, 4 * len(examples)))
        arrays = (batch.ids, batch.positions, batch.targets)
        return student(*(torch.from_numpy(a).long() for a in arrays))[0].item()

    a, b = Encoded([1, 2, 3, 4, 5], 2), Encoded([9, 8, 7, 6, 5], 2)
    assert loss(a, b) == pytest.approx((loss(a) + loss(b)) / 2, rel=1e-5)


@pytest.mark.parametrize("shape", [(2, 16, 48), (2, 48, 16)])
def test_orthogonalising_brings_singular_values_near_one(shape):
    torch.manual_seed(0)
    values = torch.linalg.svdvals(orthogonalise(torch.randn(shape) * 50))
    assert 0.6 < values.min() < values.max() < 1.3


def test_an_interrupted_run_resumes_from_its_checkpoint(recipe, tmp_path, monkeypatch):
    short = ["--set", "train = {steps = 6, checkpoint_seconds = 1e-9, log_seconds = 1e-9}"]
    command = ["train", str(recipe), "--out", str(tmp_path), *short]
    real = train.batches

    def interrupted(*arguments):
        yield from itertools.islice(real(*arguments), 4)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(train, "batches", interrupted)
        assert main(command) == 130
    assert main([*command, "--set", "train.seed=1"]) == 2
    assert main(command) == 0
    log = (tmp_path / "log.jsonl").read_text().splitlines()
    # Each start's first step is untimed, and so not logged.
    assert [json.loads(line)["step"] for line in log] == [2, 3, 4, 6]


@pytest.mark.parametrize(
    ("rows", "override", "message"),
    [
        ("", "train.stepz=1", "train.stepz: Extra inputs"),
        ("", "train.steps=0", "train.steps: Input should be greater than 0"),
        ("\n", "train.steps=1", "holds no rows"),
        ("\n{oops", "train.steps=1", "rows.jsonl:2: not JSON"),
        ('{"text": "hi"}', "train.steps=1", "rows.jsonl:1: expected `messages`"),
        ('{"messages": [{"role": "user", "content": ""}]}', "train.steps=1", "the assistant's"),
        ('{"messages": [{"role": "assistant", "content": "long"}]}', "train.row_tokens=2", "fits"),
    ],
)
def test_bad_input_exits_with_2_and_its_cause(recipe, tmp_path, capsys, rows, override, message):
    (tmp_path / "rows.jsonl").write_text(rows)
    data = f"data=[{{file='{tmp_path / 'rows.jsonl'}'}}]"
    arguments = ["--out", str(tmp_path / "out"), "--set", data, "--set", override]
    assert main(["train", str(recipe), *arguments]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("path", sorted((Path(__file__).parents[1] / "recipes").glob("*.toml")))
def test_each_recipe_is_valid_and_names_its_world(path):
    assert load_recipe(path).metadata["soda.world"] == path.stem
