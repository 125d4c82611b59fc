"""Move images from NumPy to a device, one batch at a time."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import torch
from torch import Tensor

from ..arrays import Array, Stack, white

_UPLOAD_BYTES = 2**26

CPU = torch.device("cpu")


def choose_device(name: str) -> torch.device:
    """Resolve ``"auto"``, ``"cpu"``, ``"cuda"`` or ``"cuda:1"``."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        device = torch.device(name)
    except (RuntimeError, TypeError):
        device = torch.device("meta")
    if device.type not in ("cpu", "cuda"):
        raise ValueError(f"device must be 'auto', 'cpu' or 'cuda', not {name!r}.")
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise ValueError(f"device is {name!r}, but there is no such GPU: use 'auto'.")
    return device


def _as_input(images: Tensor, white_level: int) -> Tensor:
    """Turn (n, height, width, channels) into a network's float input."""
    batch = images.permute(0, 3, 1, 2).to(
        torch.float32, memory_format=torch.channels_last, copy=True
    )
    return batch if white_level == 1 else batch.div_(white_level)


def _share(images: Array) -> Tensor:
    """View `images` as a tensor, copying only what torch cannot view."""
    viewable = images.flags.writeable and min(images.strides) >= 0
    return torch.from_numpy(images if viewable else images.copy())


def to_tensor(images: Array, device: torch.device) -> Tensor:
    """Return `images` as float32 (n, channels, height, width), where white is 1."""
    return _as_input(_share(images).to(device), white(images.dtype))


@torch.no_grad()
def in_batches(
    function: Callable[[Tensor], Tensor],
    batches: Iterable[Array],
    n: int,
    device: torch.device = CPU,
) -> Tensor:
    """Apply a network's `function` to `n` images in all; the result is on the CPU."""
    start = 0
    for batch in batches:
        output = function(to_tensor(batch, device))
        if start == 0:
            outputs = output.new_empty((n, *output.shape[1:]), device=CPU)
        outputs[start : start + len(batch)] = output
        start += len(batch)
    return outputs


def _fits_on_gpu(images: Stack, device: torch.device) -> bool:
    return (
        device.type == "cuda" and 2 * images.nbytes < torch.cuda.mem_get_info(device)[0]
    )


def _upload(images: Stack, device: torch.device) -> tuple[Tensor, torch.dtype]:
    """Copy `images` to the device a few at a time, and return their bytes and dtype.

    CUDA cannot index uint16.
    """
    dtype = _share(images[:1]).dtype
    raw = torch.empty(images.shape, dtype=dtype, device=device).view(torch.uint8)
    step = max(1, _UPLOAD_BYTES * len(images) // images.nbytes)
    for start in range(0, len(images), step):
        some = np.ascontiguousarray(images[start : start + step])
        raw[start : start + step] = _share(some.view(np.uint8))
    return raw, dtype


class Batches:
    """Images and their targets, which become float only batch by batch.

    The images are an array, or what `cfrcf.features.keep` lends. On a GPU they stay on
    the device if they take less than half of its free memory.
    """

    def __init__(self, images: Stack, targets: Array, device: torch.device) -> None:
        self.images, self.device = images, device
        self.targets = torch.tensor(targets, device=device)
        is_resident = _fits_on_gpu(images, device)
        self.resident = _upload(images, device) if is_resident else None

    def split(self, order: Array, batch_size: int) -> Iterator[tuple[Tensor, Tensor]]:
        """Yield the inputs and targets of the samples in `order`."""
        for start in range(0, len(order), batch_size):
            chosen = order[start : start + batch_size]
            indices = torch.tensor(chosen, device=self.device)
            if self.resident is None:
                inputs = to_tensor(self.images[chosen], self.device)
            else:
                raw, dtype = self.resident
                inputs = _as_input(raw[indices].view(dtype), white(self.images.dtype))
            yield inputs, self.targets[indices]
