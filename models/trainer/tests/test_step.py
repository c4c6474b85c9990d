"""A step's arithmetic, and as much of a GPU's way through it as a CPU can check."""

import copy
import itertools
import json
from contextlib import closing
from dataclasses import replace

import pytest
import torch
from torch._subclasses.fake_tensor import DynamicOutputShapeException, FakeTensorMode
from torch.nn import functional

from soda_trainer.attention import Masked, bounds_of
from soda_trainer.batches import Tokens, batches
from soda_trainer.errors import InputError
from soda_trainer.model import Student
from soda_trainer.recipe import load_recipe
from soda_trainer.step import Machine, Step
from soda_trainer.vocabulary import build_tokenizer, render

CPU = torch.device("cpu")
PLAIN = Machine(CPU, torch.float32, compiles=False, static=False, flash=False, graph=False)
LIKE_A_GPU = replace(PLAIN, dtype=torch.bfloat16, static=True, flash=True)
TOKENIZER = build_tokenizer([])
CHAT = [{"role": "user", "content": "a question"}, {"role": "assistant", "content": "abcd"}]


@pytest.fixture(scope="module")
def packings(recipe, tmp_path_factory):
    """A batch of one example again and again, with its opening shared and not."""
    folder = tmp_path_factory.mktemp("step")
    (folder / "rows.jsonl").write_text(json.dumps({"messages": CHAT, "weights": [[1, 2, 3]]}))
    given = load_recipe(
        recipe, ["data = [{file = 'rows.jsonl'}]", "train = {rows = 3, row_tokens = 50}"]
    )
    found = {}
    for share in (True, False):
        with closing(batches(given, folder, TOKENIZER, 0, share)) as stream:
            found[share] = next(stream)
    assert found[True].examples > found[False].examples == 6
    return found


@pytest.fixture
def student(recipe):
    torch.manual_seed(0)
    student = Student(load_recipe(recipe).model, [], TOKENIZER, CPU)
    for parameter in student.parameters():
        parameter.data += 0.2 * torch.randn_like(parameter)
    return student


@pytest.fixture
def step_on(recipe, student):
    return lambda machine: Step(copy.deepcopy(student), load_recipe(recipe).train, machine)


def one_by_one(q, k, v, bounds, _, longest, __, *, window_size):
    """What PyTorch documents for varlen_attn, which has no kernel for a CPU."""
    assert bounds.dtype == torch.int32 and bounds.diff().max() <= longest
    return torch.cat(
        [
            functional.scaled_dot_product_attention(
                *(x[None, start:end].transpose(1, 2) for x in (q, k, v)),
                is_causal=window_size == (-1, 0),
            )[0].transpose(0, 1)
            for start, end in itertools.pairwise(bounds.unique().tolist())
        ]
    )


@pytest.mark.parametrize(("share", "static"), [(True, False), (False, False), (True, True)])
def test_a_packed_batch_has_the_loss_that_transformers_gives_one_example(
    packings, student, tmp_path, share, static
):
    tokens = Tokens.of(packings[share].packed)
    loss, wrong = student(tokens, Masked.of(tokens, torch.float32), static)
    student.save_pretrained(tmp_path)
    ids = torch.tensor(TOKENIZER.encode(render(CHAT)).ids)
    losses = functional.cross_entropy(
        student.qwen(ids[None]).logits[0, -6:-1], ids[-5:], reduction="none"
    )
    assert loss.item() == pytest.approx((losses.sum() + 2 * losses[1]).item() / 7, rel=1e-4)
    assert wrong == packings[share].examples


def test_variable_length_attention_trains_as_the_mask_does(packings, step_on, monkeypatch):
    monkeypatch.setattr("torch.nn.attention.varlen.varlen_attn", one_by_one)
    totals = []
    for machine in (PLAIN, replace(LIKE_A_GPU, dtype=torch.float32)):
        step = step_on(machine)
        for _ in range(3):
            step(packings[False], 0.2)
        totals.append(step.totals.tolist())
    assert totals[0] == pytest.approx(totals[1], rel=1e-3)


def test_attention_that_sees_ahead_is_refused_at_the_start(packings, step_on, monkeypatch):
    def leaky(*given, window_size):
        return one_by_one(*given, window_size=(-1, -1))

    monkeypatch.setattr("torch.nn.attention.varlen.varlen_attn", leaky)
    with pytest.raises(InputError, match="flash_attention = false"):
        step_on(LIKE_A_GPU)(packings[False], 1)


def test_a_gpus_step_reads_no_value_and_has_no_shape_that_depends_on_one(packings, step_on):
    """Fake tensors hold no data, so what a CUDA graph could not capture raises an error."""

    def run(machine):
        step = step_on(machine)
        packed = packings[False].packed
        given = [packed, torch.tensor(1.0), bounds_of(Tokens.of(packed), 20)]
        with FakeTensorMode(allow_non_fake_inputs=True) as mode:
            for _ in range(2):
                step.run(*map(mode.from_tensor, given[: 3 if machine.flash else 2]))

    run(LIKE_A_GPU)
    run(replace(LIKE_A_GPU, flash=False))
    with pytest.raises(DynamicOutputShapeException):
        run(PLAIN)
