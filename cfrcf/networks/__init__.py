"""Torch modules, and the one loop that trains them all."""

from ._adversaries import Generator, discriminator
from ._backbones import BACKBONES, Backbone
from ._batches import Batches, choose_device, in_batches
from ._classifiers import cxrvn_network, small_network, with_head
from ._compact import CompactNetwork
from ._paper import PaperNetwork
from ._randomness import initialise, make_rng, torch_generator
from ._reducer import ReducerNetwork
from ._state import HoldsNetwork
from ._threads import one_thread
from ._training import Objective, shuffled, train
from ._weights import Weights, load_weights

__all__ = [
    "BACKBONES",
    "Backbone",
    "Batches",
    "CompactNetwork",
    "Generator",
    "HoldsNetwork",
    "Objective",
    "PaperNetwork",
    "ReducerNetwork",
    "Weights",
    "choose_device",
    "cxrvn_network",
    "discriminator",
    "in_batches",
    "initialise",
    "load_weights",
    "make_rng",
    "one_thread",
    "shuffled",
    "small_network",
    "torch_generator",
    "train",
    "with_head",
]
