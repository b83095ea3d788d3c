"""`lstack model install`: fetch a model, work out what it is and who can run it, and prove that it runs."""

from __future__ import annotations

import hashlib
import json
import math
import os
from array import array
from pathlib import Path
from typing import Any

from lstack.core import environment, files
from lstack.core.errors import ModelError
from lstack.core.ospath import to_native
from lstack.memory.embeddings import catalog
from lstack.memory.embeddings.catalog import COLBERT, CROSS_ENCODER, EMBEDDING, NUMPY, TORCH, Model

# What a hook has time for.
MAX_FAST_LAYERS = 6
MAX_FAST_WIDTH = 384


def install(source: str, device: str) -> tuple[str, Model]:
    """Returns the role that it takes. Until it has run once, the installed models stay as they are."""
    if not environment.has("numpy"):
        raise ModelError("models need the libraries of the default level. Run `lstack install`.")
    folder = os.path.expanduser(to_native(source))
    if os.path.isdir(folder):
        model = _proven(os.path.abspath(folder), os.path.abspath(folder), device)
    elif source.startswith((".", "/", "~")):
        raise ModelError(f"{source}: there is no such folder.")
    else:
        model = _downloaded(catalog.ALIASES.get(source, source), device)
    models, role = catalog.installed(), _role(model)
    catalog.save({**models, role: model})
    return role, model


def _downloaded(name: str, device: str) -> Model:
    from lstack.memory.embeddings import hub

    folder = hub.download(name, again=False)
    try:
        return _proven(name, folder, device)
    except ModelError as error:
        if "libraries that are missing" in str(error):
            raise
        return _proven(name, hub.download(name, again=True), device)  # the cached copy may be damaged


def _proven(name: str, folder: str, device: str) -> Model:
    weights = sorted(path for pattern in ("*.safetensors", "*.bin") for path in Path(folder).rglob(pattern))
    if not weights or not os.path.isfile(os.path.join(folder, "config.json")):
        raise ModelError(f"{folder} holds no model: it needs a config.json and weights.")
    digest = hashlib.sha256()
    for path in weights:
        with path.open("rb") as file:
            while chunk := file.read(1 << 20):
                digest.update(chunk)
    sizes = {
        str(path.relative_to(folder)): path.stat().st_size
        for path in (*weights, *Path(folder).glob("vocab.txt"), Path(folder, "config.json"))
    }
    kind = _kind(folder)
    model = Model(name, digest.hexdigest()[:16], folder, kind, NUMPY if _suits_numpy(folder, kind) else TORCH, sizes)
    runner = model.load(device)
    numbers = array("f", runner.embed(["a test"])[0]) if kind == EMBEDDING else runner.rerank("a test", ["a text"])
    if not all(map(math.isfinite, numbers)):
        raise ModelError(model.broken("it gives no numbers"))
    return model


def _kind(folder: str) -> str:
    architectures = " ".join(_settings(folder, "config").get("architectures") or ())
    declared = _settings(folder, "config_sentence_transformers").get("model_type")
    if declared in ("ColBERT", "MultiVectorEncoder") or "ColBERT" in architectures or "pylate" in str(_modules(folder)):
        return COLBERT
    return CROSS_ENCODER if "SequenceClassification" in architectures else EMBEDDING


def _suits_numpy(folder: str, kind: str) -> bool:
    """Our encoder is a plain BERT with WordPiece and mean pooling, in float32, and knows no prompts."""
    config, pooling = _settings(folder, "config"), _settings(folder, "1_Pooling/config")
    modes = [name for name, value in pooling.items() if name.startswith("pooling_mode_") and value]
    return (
        kind != COLBERT
        and (config.get("model_type"), config.get("hidden_act")) == ("bert", "gelu")
        and config.get("position_embedding_type", "absolute") == "absolute"
        and config.get("dtype", config.get("torch_dtype", "float32")) == "float32"
        and all(os.path.isfile(os.path.join(folder, name)) for name in ("vocab.txt", "model.safetensors"))
        and modes in ([], ["pooling_mode_mean_tokens"])
        and pooling.get("pooling_mode", "mean") == "mean"
        and set(_modules(folder)) <= {"Transformer", "Pooling", "Normalize"}
        and not any((_settings(folder, "config_sentence_transformers").get("prompts") or {}).values())
    )


def _role(model: Model) -> str:
    if model.kind != EMBEDDING:
        return catalog.RERANKER
    config = _settings(model.folder, "config")
    is_small = (
        model.backend == NUMPY
        and config["num_hidden_layers"] <= MAX_FAST_LAYERS
        and config["hidden_size"] <= MAX_FAST_WIDTH
    )
    return catalog.FAST if is_small else catalog.SEARCH


def _settings(folder: str, name: str) -> dict[str, Any]:
    return files.read_object(os.path.join(folder, f"{name}.json"))


def _modules(folder: str) -> list[str]:
    path = os.path.join(folder, "modules.json")
    try:
        types = [module["type"] for module in json.loads(files.read_bytes(path) or b"[]")]
    except (ValueError, KeyError, TypeError):
        raise ModelError(f"{path} is not a list of modules. Fetch the model again.") from None
    return ["pylate" if "pylate" in one else one.rpartition(".")[2] for one in types]
