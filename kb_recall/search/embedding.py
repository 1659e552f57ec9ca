"""The local model that turns text into vectors."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import lru_cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, TypeAlias

from kb_recall.errors import RefusedError
from kb_recall.search.model_config import ModelConfig, Pooling
from kb_recall.store.checkout import file_stamp
from kb_recall.store.home import Home, real_path

if TYPE_CHECKING:  # numpy comes only with the extra
    from numpy import float32
    from numpy.typing import NDArray

Vector: TypeAlias = "NDArray[float32]"

TOKENIZER = "tokenizer.json"
WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
MOST_PASSAGES = 4  # of one note
MOST_CHARS_IN_TOKEN = 20
METHOD = 2  # raise it when a note's vector is made in another way, so that cached ones are not mixed with new ones
_EXTRA = ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")


class Model:
    """Every vector that it gives has length 1."""

    def __init__(self, folder: str, weights: str, stamp: str, config: ModelConfig) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import; otherwise the runtime reports to its maker
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        # Vectors of two identities cannot be compared.
        self.identity = f"{weights} {stamp} {config.max_tokens} {config.pooling} {METHOD}"
        self._pooling = config.pooling
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4  # only what is fatal
        try:
            tokenizer = Tokenizer.from_file(os.path.join(folder, TOKENIZER))
            tokenizer.padding = None
            tokenizer.truncation = None
            self._tokenizer = tokenizer.compile()
            self._opening, self._closing = self._special_tokens()
            self._room = config.max_tokens - len(self._opening) - len(self._closing)
            self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
            (self.width,) = self.embed("trial").shape
        except Exception as error:  # the runtime's errors share no base class
            raise RefusedError(f"The model in {folder} cannot be used: {str(error)[:300]}") from None

    def _special_tokens(self) -> tuple[list[int], list[int]]:
        """Those that go before a text, and those that go after it."""
        bare = self._tokens("a", most=8)
        framed = list(self._tokenizer.encode("a").ids)
        start = framed.index(bare[0])
        return framed[:start], framed[start + len(bare) :]

    def embed(self, text: str) -> Vector:
        """Of as much of the text as the model takes."""
        return self._pooled(self._outputs(self._tokens(text, self._room)))

    def embed_note(self, text: str) -> Vector:
        """A long note is read in passages. The second counts half as much as the first, the third a third."""
        tokens = self._tokens(_without_layout(text), MOST_PASSAGES * self._room)
        total = self._pooled(self._outputs(tokens[: self._room]))
        for number, start in enumerate(range(self._room, len(tokens), self._room), 2):
            passage = tokens[start : start + self._room]
            total += self._pooled(self._outputs(passage)) * (len(passage) / self._room / number)
        return _unit(total)

    def embed_query(self, text: str, weight_of: Callable[[str], float]) -> Vector:
        """A mean counts each word by its weight, since the model cannot know which words every note here has."""
        if self._pooling is not Pooling.MEAN:
            return self.embed(text)
        tokens: list[int] = []
        shares: list[float] = []
        for word in text.split()[: self._room]:
            own_tokens = self._tokens(f" {word}", self._room - len(tokens))
            if own_tokens:
                tokens += own_tokens
                shares += [weight_of(word) / len(own_tokens)] * len(own_tokens)
        outputs = self._outputs(tokens)
        is_pooled_already = len(outputs) == 1
        if is_pooled_already or not any(shares):
            return self._pooled(outputs)
        start = len(self._opening)
        return _unit(outputs[start : start + len(tokens)].T.dot(shares))

    def _tokens(self, text: str, most: int) -> list[int]:
        start = text[: most * MOST_CHARS_IN_TOKEN]
        return list(self._tokenizer.encode(start, add_special_tokens=False).ids[:most])

    def _outputs(self, tokens: list[int]) -> Vector:
        """A line for each token. One text at a time: in a quantized model, each of a batch would sway the others."""
        import numpy

        ids = numpy.array([self._opening + tokens + self._closing], dtype=numpy.int64)
        inputs = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
        wanted_inputs = {each.name: inputs[each.name] for each in self._session.get_inputs()}
        outputs: Vector = numpy.atleast_2d(self._session.run(None, wanted_inputs)[0][0])
        return outputs

    def _pooled(self, outputs: Vector) -> Vector:
        if self._pooling is Pooling.FIRST:
            return _unit(outputs[0])
        if self._pooling is Pooling.LAST:
            return _unit(outputs[-1])
        if self._pooling is Pooling.MAX:
            return _unit(outputs.max(axis=0))
        return _unit(outputs.mean(axis=0))


def _unit(vector: Vector) -> Vector:
    import numpy

    single = vector.astype(numpy.float32)
    return single / numpy.linalg.norm(single)


def _without_layout(text: str) -> str:
    """One line, without the marks of headings."""
    return " ".join(word for word in text.split() if word.strip("#"))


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
    return _loaded(folder, weights, file_stamp(os.path.realpath(weights)), ModelConfig.read(folder))


_loaded = lru_cache(maxsize=1)(Model)


def require_extra() -> None:
    if not all(map(find_spec, _EXTRA)):
        raise RefusedError(
            "Semantic search needs the extra [semantic]. Install kb-recall again with it, "
            "as in `uv tool install './kb-recall[semantic]'`, then repeat this."
        )
