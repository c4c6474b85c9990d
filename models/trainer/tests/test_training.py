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
    batch = next(pack(itertools.repeat(encode(("", {"messages": messages}), tokenizer)), 1, 40))
    targets = batch.targets[batch.targets != IGNORED].tolist()
    assert tokenizer.decode(targets, skip_special_tokens=False) == "right<|im_end|>" * 2
    first = int((batch.targets[0] != IGNORED).argmax())
    assert tokenizer.id_to_token(batch.ids[0, first]) == "assistant\n"


@pytest.mark.parametrize(("other", "row_tokens"), [([9, 8, 7, 6, 5], 8), ([1, 2, 7, 6, 5], 6)])
def test_packed_examples_see_only_the_opening_that_they_share(other, row_tokens):
    torch.manual_seed(0)
    shape = Shape(layers=2, width=32, heads=2, feed_forward=32)
    student = Student(shape, [], build_tokenizer([]), torch.device("cpu"))
    torch.nn.init.normal_(student.writing.own)

    def loss(row_tokens, *examples):
        batch = next(pack(itertools.cycle(examples), 1, row_tokens))
        assert batch.examples == len(examples)
        return student(batch)[0].item()

    a, b = Encoded([1, 2, 3, 4, 5], 3), Encoded(other, 3)
    assert loss(row_tokens, a, b) == pytest.approx((loss(4, a) + loss(5, b)) / 2, rel=1e-5)


@pytest.mark.parametrize(
    ("row", "learned"),
    [
        ({"text": "a road"}, "a road"),
        ({"messages": [{"role": "assistant", "content": "abcdef"}], "given": [[1, 3]]}, "adef"),
    ],
)
def test_a_text_is_learned_whole_and_a_given_span_is_not(row, learned):
    tokenizer = build_tokenizer([])
    batch = next(pack(itertools.repeat(encode(("", row), tokenizer)), 1, 9))
    targets = batch.targets[batch.targets != IGNORED].tolist()
    assert tokenizer.decode(targets, skip_special_tokens=False) == learned + "<|im_end|>"


def test_a_run_starts_from_an_earlier_ones_weights(recipe, trained, tmp_path):
    def first_loss(*overrides):
        out = tmp_path / str(len(overrides))
        short = ["--set", "train = {steps = 2, warmup = 1, muon_rate = 1e-4, adam_rate = 1e-5}"]
        assert main(["train", str(recipe), "--out", str(out), *short, *overrides]) == 0
        return json.loads((out / "log.jsonl").read_text())["loss"]

    assert first_loss("--set", f"start_from = '{trained}'") < first_loss() / 4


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
        ('{"words": "hi"}', "train.steps=1", "rows.jsonl:1: expected `text`, or `messages`"),
        ("", "start_from='nowhere'", "holds no finished run"),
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


@pytest.mark.parametrize("world", ["maze", "chess"])
def test_each_recipe_is_valid_and_names_its_world(world):
    path = Path(__file__).parents[1] / f"recipes/{world}.toml"
    assert load_recipe(path).metadata["soda.world"] == world
