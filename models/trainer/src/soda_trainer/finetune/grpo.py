"""Group Relative Policy Optimization, the SODA paper's second stage (its section 3.3.2).

The paper gives no group size, KL weight or temperature, so those are TRL's or the recipe's.

    soda-trainer grpo recipes/grpo/qwen3-4b.toml --from out/4b-sft --out out/4b-grpo
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean

from transformers import TokenizersBackend
from trl import GRPOConfig, GRPOTrainer

from soda_trainer.finetune.recipe import StageRecipe
from soda_trainer.finetune.reward import STAGES, answer_reward, is_right, ooda_reward, read_reply
from soda_trainer.finetune.rows import grpo_examples
from soda_trainer.finetune.stage import Stage, make_config


@dataclass
class Judge:
    tokenizer: TokenizersBackend
    max_tokens: int | None

    def soda_reward(
        self,
        completion_ids: list[list[int]],
        answers: list[list[str]],
        log_metric: Callable[[str, float], None],
        **_: object,
    ) -> list[float | None]:
        """TRL's reward function. It also logs what figure 5 draws."""
        replies = [
            read_reply(
                str(self.tokenizer.decode(ids, skip_special_tokens=True)),
                cut_off=len(ids) == self.max_tokens and ids[-1] != self.tokenizer.eos_token_id,
            )
            for ids in completion_ids
        ]
        log_metric("accuracy", fmean(map(is_right, replies, answers)))
        for stage in STAGES:
            texts = [reply.text_of(stage) for reply in replies]
            tokens = self.tokenizer(texts, add_special_tokens=False)["input_ids"]
            log_metric(f"tokens/{stage}", fmean(map(len, tokens)))
        return [answer_reward(r, a) + ooda_reward(r) for r, a in zip(replies, answers, strict=True)]


def grpo(recipe: StageRecipe, folder: Path, out: Path) -> Path | None:
    # TRL's own default is DAPO's loss.
    args = make_config(GRPOConfig, {"loss_type": "grpo"} | recipe.trl, out)
    stage = Stage(recipe, folder, out, args)
    assert args.generation_batch_size and args.num_generations
    examples = partial(grpo_examples, at_least=args.generation_batch_size // args.num_generations)
    return stage.run(
        lambda: GRPOTrainer(
            stage.start,
            Judge(stage.tokenizer, args.max_completion_length).soda_reward,
            args,
            train_dataset=stage.dataset(examples),
            processing_class=stage.tokenizer,
            peft_config=stage.lora(),
        )
    )
