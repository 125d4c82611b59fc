"""Torch modules, and the one loop that trains them all."""

from ._batches import Batches, choose_device, to_tensor
from ._compact import CompactNetwork
from ._paper import PaperNetwork
from ._reducer import ReducerNetwork
from ._threads import one_thread
from ._training import Objective, initialise, train

__all__ = [
    "Batches",
    "CompactNetwork",
    "Objective",
    "PaperNetwork",
    "ReducerNetwork",
    "choose_device",
    "initialise",
    "one_thread",
    "to_tensor",
    "train",
]
