"""Pretrained weights for a backbone."""

import re
import sys
from contextlib import redirect_stdout
from os import PathLike
from pathlib import Path

import torch
from torch import Tensor

from ..extras import MissingExtraError, import_extra
from ._backbones import BACKBONES, Backbone

Weights = str | PathLike[str] | None

# The hub has torchvision's weights for these under the same keys, and without pickle.
_ON_THE_HUB = "densenet121", "densenet201", "resnet18", "resnet50"
_REPOSITORY = re.compile(r"\w[\w.-]*/[\w.-]+")
_FILE_SUFFIXES = ".safetensors", ".pth", ".pt", ".bin"
# The published DenseNet files say "norm.1" where the network says "norm1".
_OLD_KEY = re.compile(r"(?<=\.norm|\.conv)\.(?=[12]\.)")


def load_weights(backbone: Backbone, name: str, weights: Weights) -> None:
    """Give every layer of `backbone` its weights, or raise a ValueError."""
    try:
        state = _fetch(name, weights)
        unused = f"{BACKBONES[name]}.", "aux1.", "aux2."
        backbone.body.load_state_dict(
            {
                _OLD_KEY.sub("", key): value
                for key, value in state.items()
                if not key.startswith(unused)
            }
        )
    except MissingExtraError:
        raise
    except Exception as error:  # Each source has its own kinds of failure.
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise ValueError(
            f"Cannot load the weights {str(weights)!r} into {name} ({cause}). Set "
            "weights to 'torchvision', a Hugging Face repository or a file for that "
            "network, or to None for a random start."
        ) from error


def _fetch(name: str, weights: Weights) -> dict[str, Tensor]:
    if weights == "imagenet":
        weights = f"timm/{name}.tv_in1k" if name in _ON_THE_HUB else "torchvision"
    if weights == "torchvision":
        models = import_extra("torchvision.models", "backbones")
        published = models.get_model_weights(name)["IMAGENET1K_V1"]
        with redirect_stdout(sys.stderr):  # torch announces a download.
            return published.get_state_dict(check_hash=True, weights_only=True)
    path = Path(str(weights)).expanduser()
    is_file = path.is_file() or path.suffix in _FILE_SUFFIXES
    if isinstance(weights, str) and _REPOSITORY.fullmatch(weights) and not is_file:
        hub = import_extra("huggingface_hub", "backbones")
        path = Path(hub.hf_hub_download(weights, "model.safetensors"))
    if path.suffix == ".safetensors":
        return import_extra("safetensors.torch", "backbones").load_file(path)
    return torch.load(path, map_location="cpu", weights_only=True)
