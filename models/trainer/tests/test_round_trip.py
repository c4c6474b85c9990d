"""Train, export, and load in llama.cpp through the real runtime."""

import json

import gguf
import pytest
import torch
from checkpoints import assert_same_predictions, save_random_model, soda
from safetensors.torch import load_file, save_file
from transformers import AutoModelForCausalLM, AutoTokenizer

from soda_trainer.cli import main
from soda_trainer.vocabulary import render


def test_the_exported_model_plays_in_the_runtime(trained, tmp_path):
    run = f'--model "{trained / "tiny.gguf"}" --out "{tmp_path}" --max-tokens 60 --json'
    summary = json.loads(soda(f"maze --size 1x3-4 --density 0 --trials 10 {run}"))
    assert summary["unaided"]["legalSteps"]["rate"] > 0.5
    model = json.loads((tmp_path / "run.json").read_text())["model"]
    assert model["trainedFor"] == {"world": "maze"}


def test_llama_cpp_tokenizes_and_predicts_as_the_checkpoint_does(trained):
    rows = soda("data maze --size 1-4 --examples 30 --retry-share 0.5").splitlines()
    chats = [json.loads(row)["messages"] for row in rows]
    tokenizer = AutoTokenizer.from_pretrained(trained / "model")
    assert tokenizer.apply_chat_template(chats[0], tokenize=False) == render(chats[0]) + "\n"
    texts = [render(chat)[:-25] for chat in chats] + ["naïve  (0,1)\t42 ♞\r\n"]
    assert_same_predictions(trained / "model", trained / "tiny.gguf", texts)


LLAMA_3_ROPE = {
    "rope_type": "llama3",
    "rope_theta": 500.0,
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 32,
}


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("llama", {}),
        ("llama", {"rope_parameters": LLAMA_3_ROPE}),
        ("llama", {"attention_bias": True}),
        ("qwen2", {}),
    ],
)
def test_other_architectures_export_too(tmp_path, kind, settings):
    save_random_model(tmp_path, kind, tie_word_embeddings=True, **settings)
    assert main(["export", str(tmp_path), "--out", str(tmp_path / "other.gguf")]) == 0
    assert_same_predictions(tmp_path, tmp_path / "other.gguf", ["the order of words matters " * 3])


@pytest.mark.parametrize(
    ("kind", "settings", "message"),
    [
        ("mistral", {}, "cannot export mistral"),
        ("llama", {"rope_parameters": {"rope_type": "linear", "factor": 2.0}}, "linear RoPE"),
        ("qwen2", {"use_sliding_window": True}, "sliding-window"),
    ],
)
def test_what_llama_cpp_would_misread_is_refused(tmp_path, capsys, kind, settings, message):
    save_random_model(tmp_path, kind, **settings)
    assert main(["export", str(tmp_path), "--out", str(tmp_path / "other.gguf")]) == 2
    assert message in capsys.readouterr().err


def tensors_of(file):
    return {tensor.name: tensor.data.tobytes() for tensor in gguf.GGUFReader(file).tensors}


def test_every_way_to_store_the_weights_converts_alike(tmp_path):
    save_random_model(source := tmp_path / "source", "llama", tie_word_embeddings=True)
    model = AutoModelForCausalLM.from_pretrained(source, dtype=torch.bfloat16)
    converted = []
    for way in ("shards", "pickle", "float32"):
        AutoTokenizer.from_pretrained(source).save_pretrained(folder := tmp_path / way)
        if way == "pickle":  # which also lists the tied output weights
            model.config.save_pretrained(folder)
            torch.save(model.state_dict(), folder / "pytorch_model.bin")
        elif way == "shards":
            model.save_pretrained(folder, max_shard_size="40KB")
        else:
            model.float().save_pretrained(folder)
        out = tmp_path / f"{way}.gguf"
        assert main(["convert", str(folder), "--out", str(out)]) == 0
        converted.append(tensors_of(out))
    assert converted[0] == converted[1] == converted[2]


def without_a_tensor(weights):
    kept = {name: t.clone() for name, t in load_file(weights).items() if "1.mlp.up" not in name}
    save_file(kept, weights)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (without_a_tensor, "lack blk.1.ffn_up"),
        (lambda weights: weights.write_bytes(weights.read_bytes()[:-9]), "cut short"),
        (lambda weights: weights.write_text("version https://git-lfs"), "cannot be read"),
        (lambda weights: weights.unlink(), "no model.safetensors"),
        (lambda weights: weights.with_name("new.gguf").touch(), "already exists"),
    ],
)
def test_a_damaged_checkpoint_is_refused_and_nothing_is_written(tmp_path, capsys, damage, message):
    save_random_model(tmp_path, "llama")
    damage(tmp_path / "model.safetensors")
    before = {path: path.stat().st_size for path in tmp_path.iterdir()}
    assert main(["convert", str(tmp_path), "--out", str(tmp_path / "new.gguf")]) == 2
    assert message in capsys.readouterr().err
    assert {path: path.stat().st_size for path in tmp_path.iterdir()} == before
