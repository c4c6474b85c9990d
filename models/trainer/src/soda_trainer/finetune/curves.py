"""Draws training logs. For GRPO these are the curves of the SODA paper's figure 5."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from soda_trainer.errors import InputError
from soda_trainer.recipe import Source
from soda_trainer.sources import read_rows

Panels = dict[str, list[str]]
"""Each panel's title, and the keys of the log that it draws."""

GRPO: Panels = {
    "Answer accuracy": ["accuracy"],
    "Mean reward": ["reward"],
    "Tokens in Observe and Orient": ["tokens/observe", "tokens/orient"],
    "Tokens in Decide and Act": ["tokens/decide", "tokens/act"],
}
SFT: Panels = {"Loss": ["loss"], "Token accuracy": ["mean_token_accuracy"]}


def _read_log(run: Path) -> tuple[Panels, list[dict[str, float]]]:
    lines = [line for _, line in read_rows(Source(file=Path("log.jsonl")), run)]
    for panels in (GRPO, SFT):
        keys = {"step"}.union(*panels.values())
        if lines and all(isinstance(line, dict) and keys <= line.keys() for line in lines):
            return panels, lines
    raise InputError(f"{run}: log.jsonl holds no steps of sft or grpo")


def draw_curves(runs: Sequence[Path]) -> Figure:
    logs = [_read_log(run) for run in runs]
    panels = logs[0][0]
    if any(kind is not panels for kind, _ in logs):
        raise InputError("sft and grpo runs have different curves; plot them apart")
    figure = Figure(figsize=(9, 1.5 * len(panels)), layout="constrained")
    for index, (title, keys) in enumerate(panels.items()):
        axes = figure.add_subplot(len(panels) // 2, 2, index + 1, title=title, xlabel="Step")
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
        for colour, (run, (_, lines)) in enumerate(zip(runs, logs, strict=True)):
            for key, dashes in zip(keys, ("-", "--"), strict=False):
                names = [str(run)] * (len(runs) > 1) + [key.split("/")[-1].capitalize()]
                points = [line["step"] for line in lines], [line[key] for line in lines]
                axes.plot(*points, dashes, color=f"C{colour}", label=": ".join(names))
        if len(runs) * len(keys) > 1:
            axes.legend()
    return figure


def plot(runs: Sequence[Path], out: Path) -> None:
    figure = draw_curves(runs)
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(out)
    except (OSError, ValueError) as error:
        raise InputError(f"{out}: {error}") from error
