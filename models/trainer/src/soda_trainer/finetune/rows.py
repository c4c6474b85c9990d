"""Checks a stage's rows and stores them as an Arrow file, which every process then maps."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, TypeVar

from datasets.arrow_writer import ArrowWriter
from jinja2 import TemplateError
from pydantic import BaseModel, Field, ValidationError
from transformers import TokenizersBackend

from soda_trainer.errors import InputError
from soda_trainer.finetune.reward import is_right, read_reply
from soda_trainer.recipe import Source
from soda_trainer.sources import Row, read_rows

IGNORED = -100
"""The label that transformers leaves out of the loss."""

Example = dict[str, Any]
Shape = TypeVar("Shape", bound=BaseModel)


class Turn(BaseModel):
    role: Literal["system", "user", "assistant"]
    content: str


class Chat(BaseModel):
    messages: list[Turn] = Field(min_length=2)
    # Spans of the last reply's characters that are read but not learned.
    given: list[tuple[int, int]] = []


class Text(BaseModel):
    text: str = Field(min_length=1)


class Question(BaseModel):
    messages: list[Turn] = Field(min_length=1)
    answers: list[str] = Field(min_length=1)


def _checked(shape: type[Shape], row: Row) -> Shape:
    place, fields = row
    if not isinstance(fields, dict):
        raise InputError(f"{place}: expected a JSON object")
    try:
        return shape.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{place}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from error


def all_rows(sources: Iterable[Source], folder: Path, seed: int) -> Iterator[Row]:
    for index, source in enumerate(sources):
        rows = read_rows(source, folder, seed * 1000 + index)
        if (first := next(rows, None)) is None:
            raise InputError(f"{source.file or source.command}: holds no rows")
        yield first
        yield from rows


def _chat_example(row: Row, tokenizer: TokenizersBackend) -> Example:
    """The prompt is tokenized alone, as it is in a run."""
    chat = _checked(Chat, row)
    messages = chat.model_dump()["messages"]
    if messages[-1]["role"] != "assistant":
        raise InputError(f"{row[0]}: the last message must be the assistant's")
    render = tokenizer.apply_chat_template
    try:
        prompt = str(render(messages[:-1], tokenize=False, add_generation_prompt=True))
        whole = str(render(messages, tokenize=False))
    except TemplateError as error:
        raise InputError(f"{row[0]}: the chat template refuses it: {error}") from error
    if not whole.startswith(prompt):
        raise InputError(f"{row[0]}: the chat template rewrites the prompt once it has a reply")
    asked = tokenizer.encode(prompt, add_special_tokens=False)
    text = whole.removeprefix(prompt).rstrip("\n")
    reply = tokenizer.backend_tokenizer.encode(text, add_special_tokens=False)
    content = text.rfind(messages[-1]["content"])
    if chat.given and content < 0:
        raise InputError(f"{row[0]}: the chat template rewrites the reply, so `given` is unclear")
    labels = [
        IGNORED if any(start <= offset - content < end for start, end in chat.given) else token
        for token, (offset, _) in zip(reply.ids, reply.offsets, strict=True)
    ]
    return {"input_ids": asked + reply.ids, "labels": [IGNORED] * len(asked) + labels}


def sft_examples(
    rows: Iterable[Row], tokenizer: TokenizersBackend, max_length: int | None
) -> Iterator[Example]:
    """The loss is on a chat's last reply, and on all of a text. TRL would cut a long row short."""
    kept = too_long = 0
    for row in rows:
        if isinstance(row[1], dict) and "text" in row[1] and "messages" not in row[1]:
            ids = [*tokenizer.encode(_checked(Text, row).text), tokenizer.eos_token_id]
            example: Example = {"input_ids": ids, "labels": ids}
        else:
            example = _chat_example(row, tokenizer)
        if max_length is not None and len(example["input_ids"]) > max_length:
            too_long += 1
            continue
        kept += 1
        yield example
    if not kept:
        raise InputError(f"no row fits trl.max_length = {max_length}")
    print(f"{kept} rows; {too_long} more skipped as longer than trl.max_length", file=sys.stderr)


def grpo_examples(rows: Iterable[Row], at_least: int) -> Iterator[Example]:
    """A row's own reply is left out. It must earn the reward, or no imitation of it could."""
    count = 0
    for row in rows:
        question = _checked(Question, row)
        prompt = question.model_dump()["messages"]
        if prompt[-1]["role"] == "assistant":
            reply = read_reply(prompt.pop()["content"])
            if not is_right(reply, question.answers):
                raise InputError(f"{row[0]}: the reply does not end in `Act:` and one of `answers`")
        if not prompt or prompt[-1]["role"] != "user":
            raise InputError(f"{row[0]}: the prompt must end with the user's message")
        count += 1
        yield {"prompt": prompt, "answers": question.answers}
    if count < at_least:
        raise InputError(f"data: one step takes {at_least} rows, and there are only {count}")


def store(examples: Iterable[Example], path: Path) -> None:
    with ArrowWriter(path=str(path)) as writer:
        for example in examples:
            writer.write(example)
        writer.finalize()
