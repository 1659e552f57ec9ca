"""The local model that turns text into vectors."""

from __future__ import annotations

import os
from functools import lru_cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, TypeAlias

from kb_recall.errors import RefusedError
from kb_recall.store.checkout import file_stamp
from kb_recall.store.home import Home, real_path

if TYPE_CHECKING:  # numpy comes only with the extra
    from numpy import float32
    from numpy.typing import NDArray

Vector: TypeAlias = "NDArray[float32]"

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
TOKENIZER = "tokenizer.json"
WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
MAX_TOKENS = 128  # what MiniLM was trained on
_EXTRA = ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")


class Model:
    def __init__(self, folder: str, weights: str, stamp: str) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import; otherwise the runtime reports to its maker
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        self.identity = f"{weights} {stamp}"  # vectors of two models cannot be compared
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4  # only what is fatal
        try:
            tokenizer = Tokenizer.from_file(os.path.join(folder, TOKENIZER))
            tokenizer.padding = None
            tokenizer.truncation = Truncation(max_length=MAX_TOKENS)
            self._tokenizer = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
            (self.width,) = self.embed("trial").shape
        except Exception as error:  # the runtime's errors share no base class
            raise RefusedError(f"The model in {folder} cannot be used: {str(error)[:300]}") from None

    def embed(self, text: str) -> Vector:
        """Of length 1. One text at a time: in a quantized model, each text of a batch would sway the others."""
        import numpy

        ids = numpy.array([self._tokenizer.encode(text[: MAX_TOKENS * 20]).ids], dtype=numpy.int64)
        inputs = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
        wanted_inputs = {each.name: inputs[each.name] for each in self._session.get_inputs()}
        tokens = self._session.run(None, wanted_inputs)[0][0]
        vector: Vector = numpy.atleast_2d(tokens).mean(axis=0, dtype=numpy.float32)
        return vector / numpy.linalg.norm(vector)


def configured_model(home: Home) -> Model | None:
    """None if search is by text: no model was set up, or it or the extra has since gone."""
    folder = home.setting("semantic_model")
    if not folder:
        return None
    try:
        return load(real_path(folder))
    except RefusedError:
        return None


def load(folder: str) -> Model:
    """The model in this folder, which stays loaded. A refusal says what is missing."""
    require_extra()
    paths = [os.path.join(folder, name) for name in WEIGHTS]
    weights = next(filter(os.path.isfile, paths), "")
    if not weights or not os.path.isfile(os.path.join(folder, TOKENIZER)):
        raise RefusedError(
            f"{folder} holds no embedding model: it needs {TOKENIZER} and one of {', '.join(WEIGHTS)}. "
            "Run `recall setup --semantic`, with `--model FOLDER` if you have a model of your own."
        )
    return _loaded(folder, weights, file_stamp(os.path.realpath(weights)))


_loaded = lru_cache(maxsize=1)(Model)


def require_extra() -> None:
    if not all(map(find_spec, _EXTRA)):
        raise RefusedError(
            "Semantic search needs the extra [semantic]. Install kb-recall again with it, "
            "as in `uv tool install './kb-recall[semantic]'`, then repeat this."
        )
