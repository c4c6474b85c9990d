"""The SODA paper's reward (its section 3.3.2): a reply's answer plus its four stages.

The paper gives the amounts. docs/fine-tuning.md says how its conditions are read here.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

STAGES = ("observe", "orient", "decide", "act")
RIGHT, WRONG, NO_REASONING, PER_STAGE = 1.0, -1.0, -1.4, 0.1

_HEADING = re.compile(
    r"(?:^[ \t#>*_-]{0,12}(?:\d[.)] ?)?|(?<=[.;!)] ))[*_]{0,2}"
    rf"(?:final )?({'|'.join(STAGES)}|answer)[*_ ]{{0,3}}(?::[*_]{{0,2}}|\r?$)",
    re.IGNORECASE | re.MULTILINE,
)
_WORD = re.compile(r"[^\W_]")


@dataclass(frozen=True)
class Reply:
    sections: list[tuple[str, str]]
    """Each heading, in lower case, and the text under it."""
    answer: str | None
    has_reasoning: bool

    def text_of(self, stage: str) -> str:
        return "\n".join(text for heading, text in self.sections if heading == stage)


def read_reply(text: str, *, cut_off: bool = False) -> Reply:
    """As in a run, no answer is taken from inside think tags, or from a reply that was cut off."""
    thought, _, spoken = text.rpartition("</think>")
    spoken, _, unclosed = spoken.partition("<think>")
    prose, *rest = _HEADING.split(spoken)
    sections = [(h.lower(), body.strip()) for h, body in zip(rest[::2], rest[1::2], strict=True)]
    answers = [body for heading, body in sections if heading in ("act", "answer")]
    reasoning = [thought.replace("<think>", ""), unclosed]
    reasoning += [body for heading, body in sections if heading in STAGES[:-1]]
    # With no heading at all, a single word is a bare answer.
    if sections or len(prose.split()) > 1:
        reasoning.append(prose)
    answer = answers[-1] if answers and not cut_off else None
    return Reply(sections, answer, any(map(_WORD.search, reasoning)))


def _plain(answer: str) -> str:
    return re.sub(r"[\s*`]", "", answer).removesuffix(".").casefold()


def is_right(reply: Reply, answers: Iterable[str]) -> bool:
    """The whole of the answer must match, so that naming several earns nothing."""
    return reply.answer is not None and _plain(reply.answer) in map(_plain, answers)


def answer_reward(reply: Reply, answers: Iterable[str]) -> float:
    if not reply.has_reasoning:
        return NO_REASONING
    return RIGHT if is_right(reply, answers) else WRONG


def ooda_reward(reply: Reply) -> float:
    """A stage counts if it has text and stands on the proper side of every other stage."""
    written = [STAGES.index(h) for h, text in reply.sections if h in STAGES and _WORD.search(text)]
    in_order = sum(
        all(before < stage for before in written[:place])
        and all(after > stage for after in written[place + 1 :])
        for place, stage in enumerate(written)
    )
    return round(PER_STAGE * (in_order - (len(STAGES) - in_order)), 1)
