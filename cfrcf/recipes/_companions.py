"""The systems of four related papers."""

from typing import Any

from sklearn.pipeline import make_pipeline

from ..augmentation import DCGAN, EWACGAN, Augmented, FilteredCopy, RandomAffine
from ..classifier import CFRCFClassifier
from ..cnn import CXRVN, FineTuned, FrozenBackbone, SmallCNN
from ..features import GaborCube
from ..networks import Weights
from ..parameters import check_choice, check_flag
from ..pipeline import GroupedPipeline
from ..preprocessing import (
    AdaptiveContrast,
    Equalize,
    Grey,
    LaplacianOfGaussian,
    MultilevelThreshold,
    OcclusionCrop,
    Resize,
    Sobel,
    StandardImages,
)


def _on_grey(size: int, **steps: Any) -> GroupedPipeline:
    """Put the reading of any image as uint8 grey before those `steps` that are on."""
    kept = [(name, step) for name, step in steps.items() if step is not False]
    reading = [("images", StandardImages(size, n_jobs=-1)), ("grey", Grey())]
    return GroupedPipeline([*reading, *kept])


def _augment(model: Any, *augmenters: Any) -> Any:
    """Wrap `model` so that each augmenter that is on sees what the earlier added."""
    for augmenter in reversed(augmenters):
        model = model if augmenter is False else Augmented(model, augmenter)
    return model


def sharifrazi(sobel: bool, head: str, /, *, epochs: int = 15) -> Any:
    """Shift and turn to four times the data, take edges, and train a small CNN."""
    network = SmallCNN(head, epochs=epochs)
    model = make_pipeline(Sobel(), network) if sobel else network
    return _on_grey(100, model=Augmented(model, RandomAffine(3, scale=0)))


def cxrvn(*, optimizer: str = "sgd", epochs: int = 20) -> Any:
    """CXRVN: four convolutions on grey images of 128 pixels."""
    return _on_grey(128, model=CXRVN(optimizer, epochs=epochs))


def cxrvn_gan(
    *, optimizer: str = "adam", epochs: int = 20, gan_epochs: int = 50
) -> Any:
    """CXRVN, on ten times the data from a GAN for each class."""
    gan = DCGAN(9, width=32, epochs=gan_epochs, batch_size=16, learning_rate=0.0001)
    return _on_grey(128, model=Augmented(CXRVN(optimizer, epochs=epochs), gan))


def _gabor_bank() -> GaborCube:
    return GaborCube(
        n_orientations=8,
        window=129,
        frequencies=tuple(0.25 / 2 ** (scale / 2) for scale in range(8)),
        bandwidth=0.385,  # Makes sigma the root of two wavelengths.
        aspect_ratio=2**0.5,
    )


_FILTERS = {"gabor": _gabor_bank, "sobel": Sobel, "log": LaplacianOfGaussian}


def gabor_gan_densenet201(
    *,
    filter: str | None = "gabor",
    backbone: str = "densenet201",
    weights: Weights = "imagenet",
    gan: bool = True,
    n_moved: int = 5,
    epochs: int = 45,
    gan_epochs: int = 400,
) -> Any:
    """DenseNet-201, fine-tuned with generated, moved and Gabor-filtered images."""
    if filter is not None:
        check_choice("filter", filter, _FILTERS)
    model = _augment(
        FineTuned(backbone, weights, epochs=epochs),
        check_flag("gan", gan) and DCGAN(epochs=gan_epochs),
        n_moved != 0 and RandomAffine(n_moved, crop=0.1, flip="both"),
        filter is not None and FilteredCopy(_FILTERS[filter]()),
    )
    return _on_grey(224, model=model)


def hho_cnn(
    *,
    backbone: str = "resnet18",
    weights: Weights = "imagenet",
    crop: bool = True,
    n_thresholds: int = 4,
    solver: str = "exact",
    gan: bool = True,
    epochs: int = 20,
    gan_epochs: int = 200,
) -> Any:
    """ResNet-18 on cropped, thresholded images and a conditional GAN's."""
    locator = make_pipeline(Resize(64), SmallCNN("sigmoid"))
    network = FineTuned(backbone, weights, epochs=epochs, learning_rate=0.0003)
    return _on_grey(
        224,
        crop=check_flag("crop", crop) and OcclusionCrop(locator, min_side=0.75),
        contrast=AdaptiveContrast(),
        equalize=Equalize(),
        thresholds=n_thresholds != 0 and MultilevelThreshold(n_thresholds, solver),
        model=_augment(network, check_flag("gan", gan) and EWACGAN(epochs=gan_epochs)),
    )


def cfrcf_resnet18(*, backbone: str = "resnet18", weights: Weights = "imagenet") -> Any:
    """The default model's features, joined by those of a frozen ResNet-18."""
    return CFRCFClassifier(join=FrozenBackbone(backbone, weights))
