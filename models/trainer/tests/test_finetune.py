import json
import signal
from importlib.resources import files

import pytest
import torch
from checkpoints import assert_same_predictions, save_random_model
from peft import PeftModel
from safetensors.torch import load_file
from transformers import AutoModelForCausalLM, AutoTokenizer

from soda_trainer.cli import main
from soda_trainer.finetune.log import Log
from soda_trainer.finetune.rows import IGNORED, sft_examples


def chat(*contents):
    roles = ["user", "assistant"] * len(contents)
    return {"messages": [{"role": r, "content": c} for r, c in zip(roles, contents, strict=False)]}


def jsonl(rows):
    return "".join(f"{json.dumps(row)}\n" for row in rows)


ROWS = [
    chat(f"{n} is", f"Observe: {n}\nAct: {n % 2}") | {"answers": [f"{n % 2}"]} for n in range(9)
]


@pytest.fixture(autouse=True)
def no_telemetry(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY", True)


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    save_random_model(folder := tmp_path_factory.mktemp("base"), "qwen3", head_dim=16)
    return folder


@pytest.fixture
def run(base, tmp_path):
    """Runs a stage of six steps on `rows.jsonl`, into a folder of `tmp_path`."""
    (tmp_path / "rows.jsonl").write_text(jsonl(ROWS))
    (tmp_path / "recipe.toml").write_text(f"""
        name = "small"
        start_from = '{base}'
        data = [{{ file = "rows.jsonl" }}]
        [trl]
        max_steps = 6
        per_device_train_batch_size = 8
        learning_rate = 0.01
        logging_steps = 1
        activation_checkpointing = false
        use_cpu = true
    """)

    def run_stage(stage, *overrides, out="out", flags=()):
        sets = [word for override in overrides for word in ("--set", override)]
        recipe = str(tmp_path / "recipe.toml")
        return main([stage, recipe, "--out", str(tmp_path / out), *sets, *flags])

    return run_stage


def learned(row, tokenizer):
    (example,) = sft_examples([("", row)], tokenizer, None)
    return tokenizer.decode([token for token in example["labels"] if token != IGNORED])


def test_the_loss_is_on_the_last_reply_or_on_all_of_a_text(base):
    tokenizer = AutoTokenizer.from_pretrained(base)
    row = chat("q", "wrong", "again", "right")
    assert learned(row, tokenizer) == "right<|im_end|>"
    assert learned({"text": "all of it"}, tokenizer) == "all of it<|im_end|>"
    tokenizer.chat_template = (files("trl") / "chat_templates/qwen3.jinja").read_text()
    assert learned(row, tokenizer) == "<think>\n\n</think>\n\nright<|im_end|>"
    assert learned(row | {"given": [[1, 3]]}, tokenizer) == "<think>\n\n</think>\n\nrht<|im_end|>"


def test_a_long_row_is_skipped_and_counted_rather_than_cut(base, capsys):
    rows = [("", {"text": "x" * length}) for length in (9, 10)]
    examples = list(sft_examples(rows, AutoTokenizer.from_pretrained(base), 10))
    assert [len(example["input_ids"]) for example in examples] == [10]
    assert "1 rows; 1 more skipped" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("stage", "setting"),
    [
        ("sft", "muon_rate = 0.02"),
        ("sft", "lora = {rank = 2, alpha = 4}"),
        ("grpo", "trl = {max_completion_length = 3, num_generations = 4}"),
    ],
)
def test_a_resumed_stage_ends_with_the_same_weights(run, tmp_path, monkeypatch, stage, setting):
    settings = (setting, "trl.save_steps = 3")
    assert run(stage, *settings, out="straight") == 0
    steps, real = [], Log.on_step_end

    def interrupt_once(self, args, state, control, **rest):
        steps.append(state.global_step)
        if len(steps) == 5:
            raise KeyboardInterrupt
        real(self, args, state, control, **rest)

    monkeypatch.setattr(Log, "on_step_end", interrupt_once)
    assert run(stage, *settings) == 130
    (tmp_path / "out/checkpoint-4").mkdir()  # as a kill while saving leaves it
    assert run(stage, *settings, "trl.seed = 1") == 2
    assert run(stage, *settings) == 0
    assert run(stage, *settings) == 0
    assert steps == [1, 2, 3, 4, 5, 4, 5, 6]
    log = (tmp_path / "out/log.jsonl").read_text().splitlines()
    assert [json.loads(line)["step"] for line in log] == [1, 2, 3, 4, 5, 6]
    assert json.loads(log[3])["grad_norm"] > 0
    weights = [load_file(tmp_path / out / "model/model.safetensors") for out in ("straight", "out")]
    torch.testing.assert_close(*weights)


def test_ctrl_c_saves_the_step_that_it_falls_in(run, tmp_path, monkeypatch):
    def interrupt(self, args, state, control, **_):
        if state.global_step == 1:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Log, "on_step_begin", interrupt)
    handler = signal.getsignal(signal.SIGINT)
    assert run("sft") == 130
    assert (tmp_path / "out/checkpoint-2/trainer_state.json").is_file()
    assert signal.getsignal(signal.SIGINT) is handler


@pytest.mark.parametrize("tied", [True, False])
def test_new_words_train_under_lora_and_survive_merging_and_export(run, tmp_path, tied):
    save_random_model(tmp_path / "qwen2", "qwen2", tie_word_embeddings=tied)
    words = [f"<node {n}>" for n in range(5)]
    (tmp_path / "words.jsonl").write_text(jsonl({"text": word} for word in words))
    (tmp_path / "rows.jsonl").write_text(jsonl([{"text": "".join(words)}] * 8 + ROWS[:1]))
    settings = ["vocabulary.file = 'words.jsonl'", "lora = {rank = 4, alpha = 8}"]
    assert run("sft", "start_from = 'qwen2'", *settings) == 0

    out = tmp_path / "out"
    ids = torch.tensor([AutoTokenizer.from_pretrained(out / "model").encode("".join(words))])
    assert ids.shape == (1, 5)
    start, merged = (AutoModelForCausalLM.from_pretrained(out / f) for f in ("start", "model"))
    assert merged(ids, labels=ids).loss < start(ids, labels=ids).loss / 2
    assert not torch.equal(merged.lm_head.weight[ids], start.lm_head.weight[ids])
    adapted = PeftModel.from_pretrained(start, out / "adapter")
    torch.testing.assert_close(merged(ids).logits, adapted(ids).logits, atol=1e-4, rtol=1e-4)
    assert_same_predictions(out / "model", out / "small.gguf", ["from <node 1><node 2>"])

    assert main(["merge", str(out / "checkpoint-6"), "--out", str(tmp_path / "again")]) == 0
    again = AutoModelForCausalLM.from_pretrained(tmp_path / "again")
    torch.testing.assert_close(again(ids).logits, merged(ids).logits)
    assert main(["merge", str(out / "adapter"), "--out", str(tmp_path / "again")]) == 2
    assert main(["export", str(out / "adapter"), "--out", str(tmp_path / "x.gguf")]) == 2


@pytest.mark.parametrize(
    ("stage", "rows", "override", "message"),
    [
        ("sft", ROWS, "trl.stepz = 1", "trl.stepz: SFTConfig has no such setting"),
        ("sft", ROWS, "trl.lr_scheduler_type = 'wavy'", "trl: wavy"),
        ("sft", ROWS, "trl.learning_rate = '2e-5'", "trl.learning_rate"),
        ("sft", ROWS, "trl.bf16 = 'false'", "trl.bf16: takes no text"),
        ("sft", ROWS, "trl.eval_strategy = 'steps'", "eval_dataset"),
        ("sft", ROWS, "trl.max_length = 3", "no row fits"),
        ("sft", ROWS, "start_from = './missing'", "holds no finished stage"),
        ("sft", ROWS, "data = [{file = 'rows.jsonl', weight = 2}]", "no weight"),
        ("sft", [], "", "holds no rows"),
        ("sft", [[1]], "", "rows.jsonl:1: expected a JSON object"),
        ("sft", [*ROWS, {"text": 5}], "", "rows.jsonl:10: text"),
        ("sft", [chat("a", "b", "c")], "", "the assistant's"),
        ("grpo", [chat("a", "Act: b")], "", "rows.jsonl:1: answers"),
        ("grpo", [chat("a", "Act: b") | {"answers": ["c"]}], "", "one of `answers`"),
        ("grpo", ROWS[:3], "trl.num_generations = 2", "one step takes 4 rows"),
        ("grpo", ROWS, "trl.num_generations = 3", "divisible"),
    ],
)
def test_bad_input_exits_with_2_and_its_cause(
    run, tmp_path, capsys, stage, rows, override, message
):
    (tmp_path / "rows.jsonl").write_text(jsonl(rows))
    assert run(stage, override) == 2
    assert message in capsys.readouterr().err


def test_a_corrected_recipe_runs_in_the_same_folder_but_no_other_folder_is_taken(run, tmp_path):
    assert run("sft", "trl.max_length = 3") == 2
    (tmp_path / "rows.jsonl").write_bytes(
        b"\xef\xbb\xbf" + jsonl(ROWS).replace("\n", "\r\n").encode()
    )
    assert run("sft", "trl.packing = true") == 0
    assert run("sft", flags=["--from", str(tmp_path / "out")]) == 2
    assert run("sft", out=".") == 2
    assert not (tmp_path / "stage.json").exists()
