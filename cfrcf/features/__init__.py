"""Transformers from images to cubes of contextual feature maps."""

from ._attribute import AttributeProfile
from ._gabor import GaborCube
from ._keeping import keep
from ._lazy import LazyCubes
from ._lbp import LocalBinaryPattern
from ._morphology import MorphologicalProfile
from ._union import CubeUnion

__all__ = [
    "AttributeProfile",
    "CubeUnion",
    "GaborCube",
    "LazyCubes",
    "LocalBinaryPattern",
    "MorphologicalProfile",
    "keep",
]
