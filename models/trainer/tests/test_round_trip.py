"""Train, export, and load in llama.cpp through the real runtime."""

import json
import shlex
import subprocess

import pytest
import torch
from conftest import SODA, llama_cpp
from transformers import AutoModelForCausalLM, AutoTokenizer, LlamaConfig, LlamaForCausalLM

from soda_trainer.cli import main
from soda_trainer.vocabulary import render


def soda(arguments):
    return subprocess.check_output(shlex.split(f"{SODA} {arguments}"), encoding="utf-8")


def assert_same_predictions(checkpoint, gguf, texts):
    tokenizer = AutoTokenizer.from_pretrained(checkpoint)
    model = AutoModelForCausalLM.from_pretrained(checkpoint)
    for text, seen in zip(texts, llama_cpp(gguf, texts), strict=True):
        assert seen["tokens"] == tokenizer.encode(text)
        with torch.no_grad():
            expected = model(torch.tensor([seen["tokens"]])).logits[0, -1].softmax(-1)
        assert len(seen["next"]) == 20
        for token, probability in seen["next"].items():
            assert probability == pytest.approx(expected[int(token)].item(), rel=0.1, abs=1e-4)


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


def test_a_llama_checkpoint_exports_too(trained, tmp_path):
    tokenizer = AutoTokenizer.from_pretrained(trained / "model")
    torch.manual_seed(0)
    config = LlamaConfig(
        vocab_size=len(tokenizer) + 3,
        hidden_size=64,
        intermediate_size=64,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        initializer_range=0.2,
        tie_word_embeddings=True,
    )
    LlamaForCausalLM(config).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    assert main(["export", str(tmp_path), "--out", str(tmp_path / "llama.gguf")]) == 0
    assert_same_predictions(tmp_path, tmp_path / "llama.gguf", ["the order of words matters"])
