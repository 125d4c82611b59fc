"""torchvision's ImageNet networks, without their last layers."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

from ..extras import import_extra
from ._randomness import Dropout

# By torchvision's names: where each one's last layer is.
BACKBONES = {
    "alexnet": "classifier.6",
    "googlenet": "fc",
    "vgg16": "classifier.6",
    "vgg19": "classifier.6",
    "shufflenet_v2_x1_0": "fc",
    "densenet121": "classifier",
    "densenet201": "classifier",
    "resnet18": "fc",
    "resnet50": "fc",
}
# Its published weights expect another input scale, and its side heads go unused.
_GOOGLENET = {"transform_input": True, "aux_logits": False, "init_weights": False}
_IMAGENET_MEAN, _IMAGENET_SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class Backbone(nn.Module):
    """From grey or RGB images on the scale 0..1 to `n_features` values.

    Images with a side under `min_size` are enlarged to it.
    """

    def __init__(self, name: str, min_size: int) -> None:
        super().__init__()
        models = import_extra("torchvision.models", "backbones")
        self.min_size = min_size
        self.body = models.get_model(name, **_GOOGLENET if name == "googlenet" else {})
        self.n_features: int = self.body.get_submodule(BACKBONES[name]).in_features
        self.body.set_submodule(BACKBONES[name], nn.Identity())
        for place, layer in list(self.body.named_modules()):
            if isinstance(layer, nn.Dropout):
                self.body.set_submodule(place, Dropout(layer.p))

    def forward(self, images: Tensor) -> Any:
        """Return what the last layer would have been given."""
        if min(images.shape[2:]) < self.min_size:
            sides = [max(side, self.min_size) for side in images.shape[2:]]
            images = interpolate(images, sides, mode="bilinear")
        levels = images.new_tensor([_IMAGENET_MEAN, _IMAGENET_SPREAD])
        mean, spread = levels[..., None, None]
        standard = (images - mean) / spread
        return self.body(standard.contiguous(memory_format=torch.channels_last))
