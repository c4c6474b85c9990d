"""Data, SFT, GRPO, export and `soda spod`: the documented CPU recipes, in miniature."""

import json
from pathlib import Path

import pytest
import torch
from checkpoints import assert_same_predictions, soda
from conftest import SODA
from safetensors.torch import load_file
from trl import GRPOConfig, SFTConfig

from soda_trainer.cli import main
from soda_trainer.finetune.curves import draw_curves
from soda_trainer.finetune.recipe import StageRecipe
from soda_trainer.finetune.stage import make_config
from soda_trainer.recipe import load_recipe, load_toml
from soda_trainer.vocabulary import render

RECIPES = Path(__file__).parents[1] / "recipes"
TASKS = "--tasks DR,DRM"


def run_stage(stage, out, examples, *flags):
    data = f"{SODA} data spod {TASKS} --turns 2 --retry-share 0 --examples {examples}"
    recipe = RECIPES / stage / "spod-nano.toml"
    sets = ["--set", f"data = [{{command = '{data}'}}]", "--set", "trl.use_cpu = true"]
    assert main([stage, str(recipe), "--out", str(out / stage), *sets, *flags]) == 0


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    out = tmp_path_factory.mktemp("path")
    small = f"""
        vocabulary.command = '{SODA} data spod {TASKS} --vocabulary'
        model = {{layers = 2, width = 64, heads = 2, feed_forward = 64}}
        trl = {{gradient_accumulation_steps = 1, learning_rate = 0.01}}
    """
    short = (
        "trl = {per_device_train_batch_size = 16, max_completion_length = 40, logging_steps = 1}"
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY", True)
        run_stage("sft", out, 1500, "--set", small)
        run_stage("grpo", out, 8, "--set", short, "--from", str(out / "sft"))
    return out


def test_the_exported_model_answers_the_benchmark_in_four_stages(out):
    model = f'--model "{out / "grpo/spod-nano.gguf"}" --max-tokens 60 --threads 1'
    summary = json.loads(soda(f'spod {TASKS} --items 4 {model} --out "{out / "run"}" --json'))
    assert summary["tasks"].keys() == {"DR", "DRM"}
    steps = [json.loads(line) for line in (out / "run/steps.jsonl").read_text().splitlines()]
    headings = [
        [line.partition(":")[0] for line in step["reply"].splitlines()]
        for step in steps
        if step["step"] == 0
    ]
    assert headings.count(["Observe", "Orient", "Decide", "Act"]) >= 6


def test_grpo_moves_the_weights_and_its_export_predicts_as_they_do(out):
    before, after = (
        load_file(out / stage / "model/model.safetensors") for stage in ("sft", "grpo")
    )
    assert all(0 < torch.dist(before[name], after[name], torch.inf) < 1e-3 for name in before)
    rows = soda(f"data spod {TASKS} --examples 6 --seed 9").splitlines()
    texts = [render(json.loads(row)["messages"]).rpartition(" matches")[0] for row in rows]
    assert_same_predictions(out / "grpo/model", out / "grpo/spod-nano.gguf", texts)


def test_the_curves_are_the_logs(out, capsys):
    log = [json.loads(line) for line in (out / "grpo/log.jsonl").read_text().splitlines()]
    assert len(log) == 4
    keys = ["accuracy", "reward", "tokens/observe", "tokens/orient", "tokens/decide", "tokens/act"]
    drawn = [
        list(line.get_ydata()) for axes in draw_curves([out / "grpo"]).axes for line in axes.lines
    ]
    assert drawn == [[line[key] for line in log] for key in keys]
    assert (out / "grpo/curves.png").read_bytes().startswith(b"\x89PNG")
    assert main(["plot", str(out / "sft"), str(out / "grpo"), "--out", str(out / "both.png")]) == 2
    assert "plot them apart" in capsys.readouterr().err


@pytest.mark.parametrize(("stage", "kind"), [("sft", SFTConfig), ("grpo", GRPOConfig)])
def test_trl_takes_the_settings_of_every_recipe(stage, kind, tmp_path):
    paths = list((RECIPES / stage).glob("*.toml"))
    assert len(paths) >= 3
    for path in paths:
        settings = load_toml(StageRecipe, path).trl | {"use_cpu": True}
        assert isinstance(make_config(kind, settings, tmp_path), kind)


def test_the_control_of_the_retraining_round_differs_only_in_its_data():
    corrected, control = (
        load_recipe(RECIPES / f"from-run/{name}.toml").model_dump(exclude={"name", "data"})
        for name in ("corrected", "control")
    )
    assert corrected == control
