"""The local model that turns text into vectors. Installing it is the only time that it uses the network."""

from __future__ import annotations

import os
from functools import lru_cache
from importlib.util import find_spec
from typing import TYPE_CHECKING

from kb_recall.errors import RefusedError
from kb_recall.store.checkout import file_stamp
from kb_recall.store.home import Home, real_path

if TYPE_CHECKING:
    from numpy import float32
    from numpy.typing import NDArray

    Vector = NDArray[float32]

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
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        try:
            tokenizer = Tokenizer.from_file(os.path.join(folder, TOKENIZER))
            tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=MAX_TOKENS)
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
        tokens = self._session.run(None, {each.name: inputs[each.name] for each in self._session.get_inputs()})[0][0]
        vector: Vector = numpy.atleast_2d(tokens).mean(axis=0, dtype=numpy.float32)
        return vector / numpy.linalg.norm(vector)


def configured_model(home: Home) -> Model | None:
    """None if search is by text: no model was set up, or it or the extra has since gone."""
    folder = home.setting("semantic_model")
    try:
        return load(real_path(folder)) if folder else None
    except RefusedError:
        return None


def load(folder: str) -> Model:
    """The model in this folder, which stays loaded. A refusal says what is missing."""
    _require_extra()
    weights = next((path for name in WEIGHTS if os.path.isfile(path := os.path.join(folder, name))), "")
    if not weights or not os.path.isfile(os.path.join(folder, TOKENIZER)):
        raise RefusedError(
            f"{folder} holds no embedding model: it needs {TOKENIZER} and one of {', '.join(WEIGHTS)}. "
            "Run `recall setup --semantic`, with `--model FOLDER` if you have a model of your own."
        )
    return _loaded(folder, weights, file_stamp(os.path.realpath(weights)))


_loaded = lru_cache(maxsize=1)(Model)


def _require_extra() -> None:
    if not all(map(find_spec, _EXTRA)):
        raise RefusedError(
            "Semantic search needs the extra [semantic]. Install kb-recall again with it, "
            "as in `uv tool install './kb-recall[semantic]'`, then repeat this."
        )


def install_model(home: Home, folder: str = "") -> str:
    """Turn semantic search on, with the model in `folder` or else a downloaded one. Returns a line to print."""
    from kb_recall.store import config

    _require_extra()
    folder = real_path(folder) if folder else _downloaded(home)
    model = load(folder)
    config.change(home, "semantic_model", folder)
    _embed_projects(home, model)
    return f"Search now goes by meaning too, with the model in {folder}."


def _downloaded(home: Home) -> str:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download

    folder = home.state("models", DEFAULT_MODEL.partition("/")[2])
    for name in (TOKENIZER, WEIGHTS[0]):
        try:
            hf_hub_download(DEFAULT_MODEL, name, local_dir=folder)
        except Exception as error:  # the hub's own, its HTTP client's or the disk's
            raise RefusedError(
                f"{DEFAULT_MODEL} could not be downloaded from Hugging Face: {str(error)[:300]}\n"
                "Try again, or name a folder that holds it with `--model FOLDER`."
            ) from None
    return folder


def _embed_projects(home: Home, model: Model) -> None:
    from rich.console import Console
    from rich.progress import track

    from kb_recall.index.database import Index
    from kb_recall.search.vectors import Vectors
    from kb_recall.store.project import all_projects

    for project in all_projects(home):
        index = Index(project)
        index.refresh()
        vectors = Vectors(index, model)
        if missing := vectors.missing():
            vectors.embed(track(missing, f"Embedding {project.name}", console=Console(stderr=True)))
