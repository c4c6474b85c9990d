"""Makes small checkpoints, and compares one with its GGUF."""

import shlex
import subprocess

import pytest
import torch
from conftest import SODA, llama_cpp
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, PreTrainedTokenizerFast

from soda_trainer.vocabulary import CHAT_TEMPLATE, END, build_tokenizer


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


def save_random_model(folder, kind, **settings):
    """With weights and biases large enough for a misplaced one to show."""
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=build_tokenizer([]), eos_token=END, chat_template=CHAT_TEMPLATE
    )
    config = AutoConfig.for_model(
        kind,
        vocab_size=len(tokenizer) + 3,
        hidden_size=64,
        intermediate_size=64,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        initializer_range=0.2,
        **settings,
    )
    torch.manual_seed(0)
    model = AutoModelForCausalLM.from_config(config)
    for name, parameter in model.named_parameters():
        if name.endswith(".bias"):
            torch.nn.init.normal_(parameter)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
