"""Transformers from images to images."""

from ._contrast import AdaptiveContrast, Equalize, equalize
from ._crop import OcclusionCrop
from ._edges import LaplacianOfGaussian, Sobel
from ._grey import Grey
from ._resize import Resize, as_picture, as_samples, resize
from ._standard import StandardImages, shrink
from ._threshold import MultilevelThreshold

__all__ = [
    "AdaptiveContrast",
    "Equalize",
    "Grey",
    "LaplacianOfGaussian",
    "MultilevelThreshold",
    "OcclusionCrop",
    "Resize",
    "Sobel",
    "StandardImages",
    "as_picture",
    "as_samples",
    "equalize",
    "resize",
    "shrink",
]
