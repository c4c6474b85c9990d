import itertools

import pytest
from transformers import PreTrainedTokenizerFast

from soda_trainer.finetune.grpo import Judge
from soda_trainer.finetune.reward import answer_reward, ooda_reward, read_reply
from soda_trainer.vocabulary import END, build_tokenizer

SEE, THINK, CHOOSE = "Observe: two doors\n", "Orient: left is open\n", "Decide: go left\n"
WORK = SEE + THINK + CHOOSE


@pytest.mark.parametrize(
    ("text", "for_answer", "for_stages"),
    [
        (WORK + "Act: B", 1, 0.4),
        (WORK + "Act: C", -1, 0.4),
        ("B", -1.4, -0.4),
        ("", -1.4, -0.4),
        ("Answer: B", -1.4, -0.4),
        ("Act: B", -1.4, -0.2),
        ("Observe:\nOrient: ...\nDecide:\nAct: B", -1.4, -0.2),
        ("<think>\n\n</think>\n\nAct: B", -1.4, -0.2),
        ("The left door is open.\nAnswer: B", 1, -0.4),
        ("The left door is open", -1, -0.4),
        (SEE + CHOOSE + "Act: B", 1, 0.2),
        (THINK + SEE + CHOOSE + "Act: B", 1, 0),
        ("Act: B\n" + CHOOSE + THINK + SEE, 1, -0.4),
        (SEE + WORK + "Act: B", 1, 0.2),
        (WORK, -1, 0.2),
        (WORK + "Act: B or C", -1, 0.4),
        (WORK + "Act: A\nB\nC\nD", -1, 0.4),
        (WORK + "Act: B\nAct: C", -1, 0.2),
        (f"<think>{WORK}Act: B</think>Act: C", -1, -0.2),
        (f"<think>{WORK}Act: B", -1, -0.4),
        ("<think>left is open</think>Act: B", 1, -0.2),
        ("**Observe:** a\r\n**Orient**: b\r\n### Decide\r\nc\r\n4. ACT: **b**.\r\n", 1, 0.4),
        ("Observe: a. Orient: b. Decide: c. Act: B", 1, 0.4),
        ("I observe: a, then react: B", -1, -0.4),
    ],
)
def test_the_reward_is_the_papers(text, for_answer, for_stages):
    reply = read_reply(text)
    assert (answer_reward(reply, ["B"]), ooda_reward(reply)) == (for_answer, for_stages)


def test_any_accepted_answer_counts_however_it_is_spaced():
    answers = ["move(0,1)", "move(1,0)"]
    assert answer_reward(read_reply(WORK + "Act: move(1, 0)"), answers) == 1
    assert answer_reward(read_reply(WORK + "Act: move(1,1)"), answers) == -1


def test_rewards_span_the_papers_range_and_no_more():
    pieces = [SEE, THINK, CHOOSE, "Act: B\n", "Act: C\n", "<think>", "</think>", "so\n", ""]
    replies = [read_reply("".join(four)) for four in itertools.product(pieces, repeat=4)]
    rewards = {round(answer_reward(reply, ["B"]) + ooda_reward(reply), 6) for reply in replies}
    assert (min(rewards), max(rewards)) == (-1.8, 1.4)


def test_the_judge_logs_figure_5_and_takes_no_answer_from_a_cut_reply():
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=build_tokenizer([]), eos_token=END)
    whole = tokenizer.encode(WORK + "Act: B<|im_end|>")
    cut = tokenizer.encode(WORK + "Act:  B")
    assert len(whole) == len(cut)
    logged = {}
    rewards = Judge(tokenizer, len(cut)).soda_reward([whole, cut], [["B"]] * 2, logged.__setitem__)
    assert rewards == pytest.approx([1.4, -0.6])
    # This tokenizer has one token for each byte.
    lengths = {"tokens/observe": 9, "tokens/orient": 12, "tokens/decide": 7, "tokens/act": 1}
    assert logged == {"accuracy": 0.5} | lengths
