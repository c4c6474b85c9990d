"""What `soda` streams, against the reference tokenizer and llama.cpp."""

import itertools
import json
from contextlib import closing

import numpy as np
import pytest
import torch
from checkpoints import soda
from conftest import llama_cpp

from soda_trainer.batches import Tokens, batches
from soda_trainer.export import export
from soda_trainer.model import Student
from soda_trainer.recipe import load_recipe
from soda_trainer.vocabulary import END, Word, build_tokenizer, render

EXAMPLES = 80
ODD = "naïve  (0,1)\t42 ♞😀\r\n\0\0\0 user\n\u2028\x7f\xad"


def taught(row, ids, tokenizer):
    """The target and the weight after each token, worked out by the character."""
    messages = row["messages"]
    text = render(messages)
    weights = [0] * len(text)
    for index in [*row.get("accepted", []), len(messages) - 1]:
        end = len(render(messages[: index + 1]))
        start = end - len(END) - len(messages[index]["content"])
        weights[start:end] = [1] * (end - start)
    for first, last, weight in [*row.get("weights", []), *([*s, 0] for s in row.get("given", []))]:
        weights[start + first : start + last] = [weight] * (last - first)
    others = {start + at: tokenizer.encode(other).ids[0] for at, other in row.get("instead", [])}

    character_at = [i for i, character in enumerate(text) for _ in character.encode()]
    pieces = {i: tokenizer.id_to_token(i) for i in set(ids)}
    sizes = (len(pieces[i].encode() if i > 256 else pieces[i]) for i in ids[:-1])
    offsets = [character_at[byte] for byte in itertools.accumulate(sizes)]
    return [
        (others[offset], 1) if offset in others else (token, np.float32(weights[offset]))
        for token, offset in zip(ids[1:], offsets, strict=True)
    ]


def streamed(batch):
    tokens = Tokens.of(batch.packed)
    cuts = tokens.firsts().nonzero().flatten()[1:]
    ids, targets, _, _, weights = (array.flatten().tensor_split(cuts) for array in tokens)
    return {
        tuple(read.tolist()): list(zip(wanted.tolist(), weight.tolist(), strict=True))
        for read, wanted, weight in zip(ids, targets, weights, strict=True)
        if weight.any()
    }


@pytest.mark.parametrize(
    ("task", "words_overlap"),
    [("maze --size 1-16", False), ("chess", False), ("spod --tasks MP,MR,DRM,MCF", True)],
)
def test_ids_and_loss_masks_equal_llama_cpps_and_the_reference_tokenizers(
    task, words_overlap, recipe, tmp_path
):
    """Where words overlap, the two differ, and llama.cpp is what a model meets in a run."""
    words = [Word(**json.loads(line)) for line in soda(f"data {task} --vocabulary").splitlines()]
    tokenizer = build_tokenizer(words)
    lines = soda(f"data {task} --examples {EXAMPLES} --retry-share 0.3").splitlines()
    odd = {"messages": [{"role": "assistant", "content": ODD}], "given": [[17, 19]]}
    rows = [*map(json.loads, lines), odd]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    texts = [render(row["messages"]) for row in rows]

    Student(load_recipe(recipe).model, words, tokenizer, torch.device("cpu")).save_pretrained(
        tmp_path
    )
    export(tmp_path, tmp_path / "model.gguf", "f16", {})
    ids = [one["tokens"] for one in llama_cpp(tmp_path / "model.gguf", texts, "--tokens-only")]
    assert (ids != [tokenizer.encode(text).ids for text in texts]) == words_overlap

    shape = f"train = {{rows = 3, row_tokens = {sum(map(len, ids))}, shuffle = 1}}"
    given = load_recipe(recipe, ["data = [{file = 'rows.jsonl'}]", shape])
    with closing(batches(given, tmp_path, tokenizer, 0, share_openings=False)) as stream:
        found = streamed(next(stream))
    for row, read in zip(rows, ids, strict=True):
        assert found.get(tuple(read[:-1])) == taught(row, read, tokenizer), row
