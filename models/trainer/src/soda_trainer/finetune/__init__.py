"""The SODA paper's two training stages, SFT and GRPO, on TRL, PEFT and accelerate."""
