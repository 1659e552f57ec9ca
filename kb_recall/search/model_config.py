"""How much text a model takes, and how its tokens make one vector, as the files of sentence-transformers say."""

from __future__ import annotations

import os
from enum import StrEnum
from typing import NamedTuple

from kb_recall.errors import RefusedError
from kb_recall.store.home import read_json_object

LENGTH_FILE = "sentence_bert_config.json"
POOLING_FILE = "1_Pooling/config.json"
USUAL_TOKENS = 256  # with the mean, these are the default model's, whose ONNX copy comes without the two files
LEAST_TOKENS = 8


class Pooling(StrEnum):
    MEAN = "mean"
    FIRST = "cls"
    LAST = "lasttoken"
    MAX = "max"


_POOLING_BY_FLAG = {
    "pooling_mode_mean_tokens": Pooling.MEAN,
    "pooling_mode_mean_sqrt_len_tokens": Pooling.MEAN,  # it differs only in length, which a cosine ignores
    "pooling_mode_cls_token": Pooling.FIRST,
    "pooling_mode_lasttoken": Pooling.LAST,
    "pooling_mode_max_tokens": Pooling.MAX,
}


class ModelConfig(NamedTuple):
    max_tokens: int
    pooling: Pooling

    @classmethod
    def read(cls, folder: str) -> ModelConfig:
        return cls(_max_tokens(folder), _pooling(os.path.join(folder, POOLING_FILE)))


def _max_tokens(folder: str) -> int:
    """The tokenizer's limit is what the network can take, which is often more than it was trained on."""
    if stated := _length_in(os.path.join(folder, LENGTH_FILE), "max_seq_length"):
        return stated
    limit = _length_in(os.path.join(folder, "tokenizer_config.json"), "model_max_length")
    return min(limit or USUAL_TOKENS, USUAL_TOKENS)


def _length_in(path: str, key: str) -> int | None:
    length = read_json_object(path).get(key)
    if length is None:
        return None
    if not isinstance(length, int | float) or length < LEAST_TOKENS:
        raise RefusedError(f"In {path}, {key} must be a number of at least {LEAST_TOKENS}. Correct it, then try again.")
    return int(length)


def _pooling(path: str) -> Pooling:
    settings = read_json_object(path)
    chosen = [_POOLING_BY_FLAG.get(key, value) for key, value in settings.items() if "pooling_mode" in key and value]
    if not chosen:
        return Pooling.MEAN
    if len(chosen) > 1 or chosen[0] not in list(Pooling):
        raise RefusedError(f"{path} asks for a pooling other than {', '.join(Pooling)}. Choose another model.")
    return Pooling(chosen[0])
