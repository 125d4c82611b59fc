"""The whole method as one classifier."""

from ._classifier import CFRCFClassifier
from ._steps import default_features

__all__ = ["CFRCFClassifier", "default_features"]
