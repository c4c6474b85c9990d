"""Reads a checkpoint's tensors one at a time, and without PyTorch where they are safetensors."""

import json
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import gguf
import numpy as np
from gguf.utility import LocalTensor, SafetensorsLocal
from numpy.typing import NDArray

from soda_trainer.errors import InputError

Floats = NDArray[np.float32]
FLOAT_TYPES = ("F32", "F16", "BF16")


@dataclass(frozen=True)
class Stored:
    shape: tuple[int, ...]
    read: Callable[[], Floats]


def _shards(folder: Path, name: str) -> list[Path]:
    if (folder / name).is_file():
        return [folder / name]
    index = folder / f"{name}.index.json"
    if not index.is_file():
        return []
    try:
        files = json.loads(index.read_text(encoding="utf-8"))["weight_map"].values()
    except (ValueError, KeyError) as error:
        raise InputError(f"{index}: is no index of weights: {error}") from error
    return [folder / file for file in sorted(set(files))]


def _as_floats(tensor: LocalTensor) -> Floats:
    kind = gguf.GGMLQuantizationType[tensor.dtype]
    return np.asarray(gguf.dequantize(tensor.mmap_bytes(), kind), np.float32).reshape(tensor.shape)


def _safetensors(file: Path) -> Iterator[tuple[str, Stored]]:
    try:
        tensors = SafetensorsLocal(file).tensors
    except (OSError, ValueError, KeyError) as error:
        raise InputError(f"{file}: cannot be read: {error}") from error
    for name, tensor in tensors.items():
        if tensor.dtype not in FLOAT_TYPES:
            known = ", ".join(FLOAT_TYPES)
            raise InputError(f"{file}: {name} is {tensor.dtype}; only {known} weights export")
        if tensor.data_range.offset + tensor.data_range.size > file.stat().st_size:
            raise InputError(f"{file}: is cut short; download or copy it again")
        yield name, Stored(tensor.shape, partial(_as_floats, tensor))


def _pickled(file: Path) -> Iterator[tuple[str, Stored]]:
    if find_spec("torch") is None:
        raise InputError(f"{file}: only PyTorch reads this format; use `soda trainer export`")
    import torch

    def read(tensor: torch.Tensor) -> Floats:
        return tensor.detach().float().numpy()

    for name, tensor in torch.load(file, map_location="cpu", weights_only=True).items():
        yield name, Stored(tuple(tensor.shape), partial(read, tensor))


def stored_tensors(folder: Path) -> dict[str, Stored]:
    for name, read in (("model.safetensors", _safetensors), ("pytorch_model.bin", _pickled)):
        if files := _shards(folder, name):
            return {name: tensor for file in files for name, tensor in read(file)}
    raise InputError(f"{folder}: no model.safetensors; expected a transformers checkpoint")


def write_tensors(
    writer: gguf.GGUFWriter, tensors: dict[str, Stored], matrices: gguf.GGMLQuantizationType
) -> None:
    """Finishes the file. Vectors stay in F32, and a matrix that fills no whole blocks is F16."""

    def kind_of(shape: tuple[int, ...]) -> gguf.GGMLQuantizationType:
        if len(shape) != 2:
            return gguf.GGMLQuantizationType.F32
        fits = shape[-1] % gguf.GGML_QUANT_SIZES[matrices][0] == 0
        return matrices if fits else gguf.GGMLQuantizationType.F16

    for name, tensor in tensors.items():
        kind = kind_of(tensor.shape)
        size = math.prod(gguf.quant_shape_to_byte_shape(tensor.shape, kind))
        writer.add_tensor_info(name, tensor.shape, np.dtype(np.float32), size, raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    for tensor in tensors.values():
        writer.write_tensor_data(gguf.quantize(tensor.read(), kind_of(tensor.shape)))
