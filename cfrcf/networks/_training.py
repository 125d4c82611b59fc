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


@contextmanager
def _repeatable_convolutions() -> Iterator[None]:
    cudnn = torch.backends.cudnn
    before = cudnn.deterministic, cudnn.benchmark
    cudnn.deterministic, cudnn.benchmark = True, False
    try:
        yield
    finally:
        cudnn.deterministic, cudnn.benchmark = before


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    can_tell = hasattr(torch.cpu, "get_capabilities")  # Older releases cannot.
    return can_tell and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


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


def shuffled(
    n_samples: int, epochs: int, batch_size: int, rng: np.random.Generator
) -> list[Array]:
    """Return each epoch's order, less a last batch of one, which has no variance."""
    n_used = n_samples - (n_samples % batch_size == 1 and n_samples > 1)
    return [rng.permutation(n_samples)[:n_used] for _ in range(epochs)]


def train(
    network: nn.Module,
    data: Batches,
    objectives: Sequence[Objective],
    *,
    orders: list[Array],
    batch_size: int,
    validation: Array | None = None,
    patience: int | None = None,
    cpu_bfloat16: bool = False,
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
    cpu_bfloat16 : bool, default=False
        Compute in bfloat16 on a CPU that has instructions for it, as such a GPU does.

    Returns
    -------
    dict
        Each epoch's mean ``"loss"`` and ``"validation_loss"``, by the first objective.
    """
    # bfloat16 has float32's range, so gradients need no scaling.
    mixed = (cpu_bfloat16 or data.device.type != "cpu") and _has_bfloat16(data.device)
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
