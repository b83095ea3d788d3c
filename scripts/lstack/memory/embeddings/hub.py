"""Downloading a model into Hugging Face's usual cache. The only module that imports huggingface_hub."""

from __future__ import annotations

from pathlib import Path

from huggingface_hub import snapshot_download

from lstack.core.errors import ModelError
from lstack.core.text import clip

_FILES = ["*.json", "*.txt", "*.model", "*.safetensors", "artifact.metadata"]
_OTHER_FORMATS = ["onnx/*", "openvino/*"]


def download(name: str, *, again: bool) -> str:
    """Returns its folder. `again` replaces what the cache holds."""
    try:
        folder = snapshot_download(name, allow_patterns=_FILES, ignore_patterns=_OTHER_FORMATS, force_download=again)
        if not list(Path(folder).glob("*.safetensors")):
            snapshot_download(name, allow_patterns=["*pytorch_model.bin"], force_download=again)
    except Exception as error:  # the hub, its HTTP client and the disk each have kinds of their own
        cause = clip(str(error).strip().partition("\n")[0].rstrip("."), 200)
        fix = "Check the name and the network, or give a folder that holds the model."
        raise ModelError(f"{name} could not be downloaded ({cause}). {fix}") from error
    return folder
