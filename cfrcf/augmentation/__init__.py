"""More training images from the ones there are."""

from ._augmented import Augmented
from ._dcgan import DCGAN
from ._equalized import EqualizedCopy
from ._filtered import FilteredCopy
from ._geometric import RandomAffine
from ._wacgan import EWACGAN

__all__ = [
    "DCGAN",
    "EWACGAN",
    "Augmented",
    "EqualizedCopy",
    "FilteredCopy",
    "RandomAffine",
]
