"""Turning semantic search on. It is the only time that search uses the network."""

from __future__ import annotations

import os
from typing import NamedTuple

from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.search.embedding import TOKENIZER, WEIGHTS, Model, load, require_extra
from kb_recall.search.model_config import LENGTH_FILE, POOLING_FILE
from kb_recall.store import config
from kb_recall.store.home import Home, real_path
from kb_recall.store.registry import all_projects


class _Download(NamedTuple):
    repository: str
    revision: str  # so that everyone gets the model that was measured, whatever is published later
    names: tuple[str, ...]


DEFAULT_MODEL = "all-MiniLM-L6-v2"
# The ONNX copy lacks the files that give the model's length and pooling, so those come from the original.
_DOWNLOADS = (
    _Download(f"Xenova/{DEFAULT_MODEL}", "751bff37182d3f1213fa05d7196b954e230abad9", (TOKENIZER, WEIGHTS[0])),
    _Download(
        f"sentence-transformers/{DEFAULT_MODEL}",
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        (LENGTH_FILE, POOLING_FILE),
    ),
)


def install_model(home: Home, folder: str = "") -> str:
    """Turn semantic search on, with the model in `folder` or else a downloaded one. Returns a line to print."""
    require_extra()
    folder = real_path(folder) if folder else _downloaded(home)
    model = load(folder)
    config.change(home, "semantic_model", folder)
    _embed_projects(home, model)
    return f"Search now goes by meaning too, with the model in {folder}."


def _downloaded(home: Home) -> str:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download

    folder = home.state("models", DEFAULT_MODEL)
    for repository, revision, names in _DOWNLOADS:
        try:
            for name in names:
                hf_hub_download(repository, name, revision=revision, local_dir=folder)
        except Exception as error:  # the hub's own, its HTTP client's or the disk's
            raise RefusedError(
                f"{repository} could not be downloaded from Hugging Face: {str(error)[:300]}\n"
                "Try again, or name a folder that holds it with `--model FOLDER`."
            ) from None
    return folder


def _embed_projects(home: Home, model: Model) -> None:
    from rich.console import Console
    from rich.progress import track

    from kb_recall.search.vectors import Vectors  # it needs numpy, which comes with the extra

    for project in all_projects(home):
        index = Index(project)
        index.refresh()
        vectors = Vectors(index, model)
        if missing := vectors.missing():
            vectors.embed(track(missing, f"Embedding {project.name}", console=Console(stderr=True)))
