"""Pictures of what a model sees, which take and return Matplotlib axes."""

import math
import textwrap
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from ..arrays import Array, to_unit
from ..evaluation import Explanation
from ..io.outputs import whole_files
from ..parts import cube_of, feature_maps_of

# Clear where there is no evidence, so that the anatomy shows through.
_HEAT = ListedColormap(
    np.c_[
        colormaps["inferno"](np.linspace(0.35, 0.95, 256))[:, :3],
        np.linspace(-0.15, 1.1, 256).clip(0, 0.75),
    ]
)


def plot_image(image: Array, ax: Axes) -> Axes:
    """Show an image in grey."""
    grey = to_unit(np.atleast_3d(image)).mean(axis=-1)
    ax.imshow(grey, cmap="gray", vmin=0, vmax=grey.max() or 1)
    ax.set_axis_off()
    return ax


def plot_explanation(explanation: Explanation, ax: Axes) -> Axes:
    """Lay the evidence for a class over its image, brightest at its own peak.

    Parameters
    ----------
    explanation : Explanation
    ax : matplotlib.axes.Axes

    Returns
    -------
    matplotlib.axes.Axes
        Its last image is the heat map, for a colour bar.
    """
    plot_image(explanation.image, ax)
    peak = max(explanation.heat.max(), 1e-6)
    ax.imshow(explanation.heat, cmap=_HEAT, vmin=0, vmax=peak)
    return ax


def plot_cube(model: Any, image: Any, axes: Any = None) -> Array:
    """Show each map of an image's cube under its name, on its own grey scale.

    Parameters
    ----------
    model : fitted classifier, Pipeline or cube transformer
    image : array or path
    axes : array-like of matplotlib.axes.Axes, optional
        Filled with the first maps. By default, a new pyplot figure shows them all.

    Returns
    -------
    ndarray of matplotlib.axes.Axes
    """
    cube, names = cube_of(model, image)
    return _plot_maps(cube, list(names), axes, "gray")


def plot_feature_maps(model: Any, image: Any, axes: Any = None) -> Array:
    """Show the maps of the reducer's second convolution, like `plot_cube`."""
    maps = feature_maps_of(model, image)
    return _plot_maps(maps, range(maps.shape[-1]), axes, "viridis")


def write_explanation(path: Path, explanation: Explanation, source: str = "") -> None:
    """Save an image beside its heat map, whole or not at all, as a tagged PNG."""
    figure = Figure(figsize=(7.6, 3.7), layout="constrained")
    left, right = figure.subplots(1, 2)
    heat = plot_explanation(explanation, right).images[-1]
    figure.colorbar(heat, label="Fall in log-odds when hidden", shrink=0.85)
    sure = explanation.probability
    title = "" if sure is None else f"Probability {sure:.2f}"
    plot_image(explanation.image, left).set_title(title)
    right.set_title(f"Evidence for {explanation.label}", parse_math=False)
    figure.supxlabel("Research software. Not for diagnosis.", fontsize="small")
    with whole_files(path) as (draft,), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        tags = {"Software": "cfrcf", "Source": source}
        figure.savefig(draft, format="png", dpi=130, metadata=tags)


def _plot_maps(maps: Array, names: Sequence[Any], axes: Any, colours: str) -> Array:
    if axes is None:
        from matplotlib import pyplot

        columns = math.ceil(math.sqrt(1.5 * len(names)))
        rows = math.ceil(len(names) / columns)
        _, axes = pyplot.subplots(
            rows, columns, figsize=(1.8 * columns, 2.1 * rows), layout="constrained"
        )
    axes = np.atleast_1d(axes)
    for index, ax in enumerate(axes.flat):
        ax.set_axis_off()
        if index < len(names):
            ax.imshow(maps[..., index], cmap=colours)
            title = textwrap.fill(str(names[index]).replace("_", " "), 24)
            ax.set_title(title, fontsize="small", parse_math=False)
    return axes
