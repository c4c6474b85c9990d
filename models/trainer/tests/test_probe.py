import json
from pathlib import Path

import numpy as np
import pytest

from soda_trainer import regress
from soda_trainer.cli import main
from soda_trainer.hidden import control_for, last_states, load
from soda_trainer.recipe import load_recipe

RNG = np.random.default_rng(0)
CHAT = {"messages": [{"role": "user", "content": "Grid: "}], "prefill": "\nAct:"}


def r2(features, targets):
    linear = regress.regressors(0)["linear"]
    predicted = regress.predict_folds(linear, features, targets, np.arange(len(targets)) % 5)
    return [t["r2"] for t in regress.scores(["x", "y"], targets, predicted)["targets"].values()]


def test_a_probe_finds_a_planted_map_and_cannot_memorise_a_random_one():
    places = RNG.uniform(0, 20, (60, 2))
    noise = RNG.normal(size=(60, 80))
    assert min(r2(places @ RNG.normal(size=(2, 80)) + noise, places)) > 0.99
    assert max(r2(noise, places)) < 0.2


def test_scores_of_a_known_case():
    truth = np.array([[0.0, 0], [2, 0], [4, 0]])
    result = regress.scores(["x", "y"], truth, truth + np.array([[3, 4], [0, 0], [0, 0]]))
    assert result["targets"] == {
        "x": pytest.approx({"mse": 3, "mae": 1, "r2": 1 - 9 / 8, "spearman": 0.5}),
        "y": {"mse": pytest.approx(16 / 3), "mae": 4 / 3, "r2": None, "spearman": None},
    }
    assert result["euclidean"]["mean"] == pytest.approx(5 / 3)


def test_consistency_is_whole_for_a_turned_and_scaled_map_and_absent_for_noise():
    places = RNG.uniform(0, 20, (200, 2))
    turn = np.linalg.qr(RNG.normal(size=(8, 2)))[0].T
    for kind in ("distance", "angle"):
        kept = regress.consistency(3 * places @ turn + 1, places, 0)[kind]
        assert kept == pytest.approx({"pearson": 1, "spearman": 1})
        assert abs(regress.consistency(RNG.normal(size=(200, 8)), places, 0)[kind]["pearson"]) < 0.1


def test_a_gguf_gives_the_states_of_its_checkpoint_whatever_the_padding(trained):
    texts = ["<|im_end|>Grid: 1 rows, 3 columns\nArm: (0,1)", "\nAct:"]
    (words, model), (gguf_words, gguf_model) = load(trained / "model"), load(trained / "tiny.gguf")
    prompts = words(texts).input_ids
    assert gguf_words(texts).input_ids == prompts
    alone = np.concatenate([last_states(model, [prompt]) for prompt in prompts])
    assert last_states(gguf_model, prompts) == pytest.approx(alone, abs=0.03)
    assert last_states(control_for(model, trained / "model"), prompts) == pytest.approx(
        alone, abs=1e-4
    )
    assert last_states(control_for(model, None), prompts) != pytest.approx(alone, abs=0.5)


def run_probe(checkpoint, folder, rows):
    (folder / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return main(
        ["probe", str(checkpoint), str(folder / "rows.jsonl"), "--out", str(folder / "p.json")]
    )


def row(i, **fields):
    prompts = [CHAT, {"text": "ab"[i % 2]}]
    return {"probe": "letter", "prompts": prompts, "targets": {"n": i % 2}, "id": str(i)} | fields


ROWS = [row(i) for i in range(30)] + [row(30, fold=0), row(31, fold=0)]


def test_the_command_predicts_only_scored_rows_and_keeps_its_results(trained, tmp_path):
    assert run_probe(trained / "model", tmp_path, ROWS) == 0
    written = (tmp_path / "p.json").read_text()
    for side in json.loads(written)["probes"]["letter"].values():
        for kind in ("linear", "mlp"):
            assert side[kind]["predictions"] == {
                "30": pytest.approx([0], abs=0.2),
                "31": pytest.approx([1], abs=0.2),
            }
    assert run_probe(trained / "model", tmp_path, ROWS) == 2
    assert (tmp_path / "p.json").read_text() == written


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "holds no rows"),
        ([row(0, targets={"n": "far"})], "rows.jsonl:1: targets.n"),
        ([row(0), row(1, targets={"m": 1})], "rows.jsonl:2: its prompts or targets differ"),
        (ROWS[:30], "letter needs a fold"),
        (ROWS[20:], "20 rows outside it"),
        (ROWS, "no such checkpoint"),
    ],
)
def test_bad_input_is_named(rows, message, tmp_path, capsys):
    assert run_probe(tmp_path / "absent", tmp_path, rows) == 2
    assert message in capsys.readouterr().err


def test_the_second_city_stage_can_start_from_the_first():
    folder = Path(__file__).parents[1] / "recipes"
    first, second = (load_recipe(folder / f"{name}.toml") for name in ("city-relations", "city"))
    assert (first.vocabulary, first.model) == (second.vocabulary, second.model)
