"""Train, export, and load in llama.cpp through the real runtime."""

import json

import pytest
from checkpoints import assert_same_predictions, save_random_model, soda
from transformers import AutoTokenizer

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
