"""Estimators that hold a fitted network."""

from abc import ABC, abstractmethod
from typing import Any

import torch
from sklearn.base import BaseEstimator
from torch import nn


class HoldsNetwork(BaseEstimator, ABC):
    """Stores `network_` as arrays, which need neither pickle nor a GPU to load."""

    network_: Any

    @abstractmethod
    def _build_network(self) -> nn.Module:
        """Build the network from the parameters and the other fitted attributes."""

    def _empty_network(self) -> Any:
        with torch.device("meta"):  # Draws nothing from torch's global generator.
            return self._build_network()

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "network_")

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if "network_" in state:
            weights = state.pop("network_").state_dict()
            state["weights_"] = {name: w.cpu().numpy() for name, w in weights.items()}
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        weights = state.pop("weights_", None)
        super().__setstate__(state)
        if weights is not None:
            network = self._empty_network()
            tensors = {name: torch.tensor(w) for name, w in weights.items()}
            network.load_state_dict(tensors, assign=True)
            self.network_ = network.to(memory_format=torch.channels_last).eval()
