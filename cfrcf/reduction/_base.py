"""What all reducers check about their cubes."""

from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags

from ..arrays import peak
from ..base import ImageEstimator
from ..features import LazyCubes
from ..scale import check_scale, peak_range


class Reducer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ImageEstimator):
    """A transformer from cubes of one size to rows, which also takes lazy cubes."""

    def _training_cubes(self, X: ArrayLike | LazyCubes) -> LazyCubes:
        if isinstance(X, LazyCubes):
            self.cube_shape_ = self._learn_channels(X[:1].whole()).shape[1:]
            self.peaks_ = 0.0, 0.0  # Whoever holds the images checks their scale.
            return X
        cubes = self._learn_channels(X)
        self.cube_shape_, self.peaks_ = cubes.shape[1:], peak_range(map(peak, cubes))
        return LazyCubes(cubes)

    def _new_cubes(self, X: ArrayLike | LazyCubes) -> LazyCubes:
        if isinstance(X, LazyCubes):
            return X
        cubes = self._match_channels(X)
        if cubes.shape[1:] != self.cube_shape_:
            raise ValueError(
                f"The cubes have the size {cubes.shape[1:3]}, but "
                f"{type(self).__name__} was fitted on {self.cube_shape_[:2]}: put "
                "Resize first."
            )
        # As in StandardImages, which may come first: a dark 8-bit picture is plausible.
        below = 100 if cubes.dtype == "uint8" else 12
        check_scale(peak(cubes), self.peaks_, below=below, above=12)
        return LazyCubes(cubes)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags
