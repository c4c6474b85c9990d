import json
import os
import subprocess
from pathlib import Path

import pytest

from soda_trainer.cli import main

ROOT = Path(__file__).parents[3]
SODA = f'node "{ROOT / "dist/cli/main.js"}"'
os.environ["SODA_COMMAND"] = json.dumps(["node", str(ROOT / "dist/cli/main.js")])


def llama_cpp(gguf, texts, *flags):
    """Each text's tokens, and the probabilities of the next one, from llama.cpp itself."""
    result = subprocess.run(
        ["node", Path(__file__).with_name("probe.mjs"), gguf, *flags],
        input=json.dumps(texts),
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    return json.loads(result.stdout)


@pytest.fixture(scope="session")
def recipe(tmp_path_factory):
    path = tmp_path_factory.mktemp("recipe") / "tiny.toml"
    data = "soda data maze --size 1x3-4 --density 0"
    path.write_text(f"""
        name = "tiny"
        vocabulary.command = '{data} --vocabulary'
        data = [{{ command = '{data} --retry-share 0 --examples 4000 --seed {{seed}}' }}]
        model = {{ layers = 2, width = 64, heads = 2, feed_forward = 128 }}
        train = {{ steps = 150, rows = 6, row_tokens = 112, shuffle = 64, device = "cpu" }}
        metadata."soda.world" = "maze"
    """)
    return path


@pytest.fixture(scope="session")
def trained(recipe, tmp_path_factory):
    out = tmp_path_factory.mktemp("trained")
    assert main(["train", str(recipe), "--out", str(out)]) == 0
    return out
