"""Convolutional networks that classify images by themselves."""

from ._backbone import FineTuned, FrozenBackbone
from ._cxrvn import CXRVN
from ._plain import ImageAlone, Softmax
from ._small import SmallCNN

__all__ = ["CXRVN", "FineTuned", "FrozenBackbone", "ImageAlone", "SmallCNN", "Softmax"]
