"""The tokenizer of a model trained from scratch: 256 bytes plus one token per given word."""

import itertools
from collections.abc import Iterable
from typing import TypedDict

from pydantic import BaseModel, Field, ValidationError
from tokenizers import AddedToken, Tokenizer, decoders, models, pre_tokenizers

from soda_trainer.errors import InputError
from soda_trainer.sources import Row

START, END = "<|im_start|>", "<|im_end|>"
ROLES = ("system", "user", "assistant")
# llama.cpp refuses a BPE vocabulary with no merges. This one joins two NUL bytes.
MERGE = ("Ā", "Ā")
CHAT_TEMPLATE = (
    "{% for message in messages %}"
    "{{ '<|im_start|>' + message['role'] + '\\n' + message['content'] + '<|im_end|>\\n' }}"
    "{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{% endif %}"
)


class Message(TypedDict):
    role: str
    content: str


class Word(BaseModel):
    text: str = Field(min_length=2)
    parts: list[str] = []


def parse_words(rows: Iterable[Row]) -> list[Word]:
    words = []
    for place, row in rows:
        try:
            words.append(Word.model_validate(row))
        except ValidationError as error:
            raise InputError(f"{place}: not a word: {error.errors()[0]['msg']}") from error
    return words


def render(messages: Iterable[Message]) -> str:
    """What CHAT_TEMPLATE gives, less the last newline, many times faster than Jinja."""
    return "\n".join(f"{START}{m['role']}\n{m['content']}{END}" for m in messages)


def feed_vocabulary(tokenizer: Tokenizer) -> dict[str, object]:
    """The ids that `soda` tokenizes with."""
    words = [(token.content, i) for i, token in tokenizer.get_added_tokens_decoder().items()]
    # A byte-level piece is the byte's own character if that prints, and else the next from U+0100.
    pieces = set(pre_tokenizers.ByteLevel.alphabet())
    stand_ins = map(chr, itertools.count(256))
    spelled = [chr(byte) if chr(byte) in pieces else next(stand_ins) for byte in range(256)]
    return {
        "words": [*words, ("\0\0", tokenizer.token_to_id("".join(MERGE)))],
        "bytes": [tokenizer.token_to_id(piece) for piece in spelled],
    }


def build_tokenizer(words: Iterable[Word]) -> Tokenizer:
    pieces = sorted(pre_tokenizers.ByteLevel.alphabet())
    vocabulary = {piece: i for i, piece in enumerate([*pieces, "".join(MERGE)])}
    tokenizer = Tokenizer(models.BPE(vocabulary, [MERGE]))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens([START, END])
    texts = [f"{role}\n" for role in ROLES] + [word.text for word in words]
    tokenizer.add_tokens([AddedToken(text, normalized=False) for text in dict.fromkeys(texts)])
    return tokenizer
