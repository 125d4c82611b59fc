"""The training loop."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from itertools import count

import numpy as np
import torch
from rich.console import Console
from rich.progress import Progress
from torch import Tensor, nn

from ..arrays import Array
from ._batches import Batches

History = dict[str, list[float]]


def initialise(network: nn.Module, rng: np.random.Generator) -> None:
    """Give a network made on the meta device torch's usual start, drawn from `rng`."""
    generator = torch.Generator().manual_seed(int(rng.integers(2**63)))
    network.to_empty(device="cpu")
    for layer in network.modules():
        if isinstance(layer, nn.Conv1d | nn.Conv2d | nn.Linear):
            bound = layer.weight[0].numel() ** -0.5
            for parameter in layer.parameters():
                nn.init.uniform_(parameter, -bound, bound, generator)
        elif isinstance(layer, nn.BatchNorm2d):
            layer.reset_parameters()


@contextmanager
def _repeatable_convolutions() -> Iterator[None]:
    cudnn = torch.backends.cudnn
    before = cudnn.deterministic, cudnn.benchmark
    cudnn.deterministic, cudnn.benchmark = True, False
    try:
        yield
    finally:
        cudnn.deterministic, cudnn.benchmark = before


@contextmanager
def _progress(n_epochs: int, verbose: bool) -> Iterator[Callable[[str], None]]:
    """Report epochs on standard error: a bar on a terminal, or lines in a log."""
    console = Console(stderr=True, quiet=not verbose)
    if console.quiet or not console.is_terminal:
        yield console.out
        return
    with Progress(console=console, transient=True) as bar:
        task = bar.add_task("Training", total=n_epochs)
        yield lambda text: bar.update(task, advance=1, description=text)


@dataclass(frozen=True)
class Objective:
    """A loss of a batch's inputs and targets, and the optimiser that lowers it.

    It is used on every `every`-th batch. The scheduler steps whenever it is.
    """

    loss: Callable[[Tensor, Tensor], Tensor]
    optimizer: torch.optim.Optimizer
    scheduler: torch.optim.lr_scheduler.LRScheduler | None = None
    every: int = 1

    def descend(self, loss: Tensor) -> None:
        """Take one step, which leaves the gradients of other optimisers alone."""
        groups = self.optimizer.param_groups
        loss.backward(
            inputs=[p for g in groups for p in g["params"] if p.requires_grad]
        )
        self.optimizer.step()
        self.optimizer.zero_grad()
        if self.scheduler:
            self.scheduler.step()


def train(
    network: nn.Module,
    data: Batches,
    objectives: Sequence[Objective],
    *,
    orders: list[Array],
    batch_size: int,
    validation: Array | None = None,
    patience: int | None = None,
    verbose: bool = False,
) -> History:
    """Train `network`, which is on the data's device, and leave it in eval mode.

    Parameters
    ----------
    objectives : sequence of Objective
        They take turns on each batch, as a GAN's two players do.
    orders : list of index arrays
        For each epoch, the samples to train on.
    validation : index array, optional
        The samples to score after each epoch.
    patience : int, optional
        Stop after so many epochs without a new lowest validation loss, and go back to
        the weights that had it.

    Returns
    -------
    dict
        Each epoch's mean ``"loss"`` and ``"validation_loss"``, by the first objective.
    """
    # bfloat16 has float32's range, so gradients need no scaling.
    mixed = data.device.type == "cuda" and torch.cuda.is_bf16_supported(False)
    batch_numbers = count(1)

    def apply(objective: Objective, inputs: Tensor, targets: Tensor) -> Tensor:
        with (
            torch.set_grad_enabled(network.training),
            torch.autocast(data.device.type, torch.bfloat16, enabled=mixed),
        ):
            loss = objective.loss(inputs, targets)
        if network.training:
            objective.descend(loss)
        return loss.detach()

    def run_epoch(order: Array, learn: bool) -> float:
        network.train(learn)
        total = torch.zeros((), device=data.device)
        for batch in data.split(order, batch_size):
            total += apply(objectives[0], *batch) * len(batch[0])
            if learn:
                number = next(batch_numbers)
                for rival in objectives[1:]:
                    if number % rival.every == 0:
                        apply(rival, *batch)
        return total.item() / len(order)

    history: History = {"loss": [], "validation_loss": []}
    best_epoch, best_weights = 0, None
    with _progress(len(orders), verbose) as report, _repeatable_convolutions():
        for epoch, order in enumerate(orders):
            history["loss"].append(latest := run_epoch(order, learn=True))
            if not math.isfinite(latest):
                raise ValueError("Training diverged: lower learning_rate.")
            report(f"Epoch {epoch + 1} of {len(orders)}: loss {latest:.3f}")
            if validation is not None and len(validation):
                history["validation_loss"].append(run_epoch(validation, learn=False))
            if patience is not None:
                if np.argmin(history["validation_loss"]) == epoch:
                    best_epoch, best_weights = epoch, deepcopy(network.state_dict())
                elif epoch - best_epoch >= patience:
                    break
    if best_weights is not None:
        network.load_state_dict(best_weights)
    network.eval()
    return history
