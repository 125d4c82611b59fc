"""What workers unpickle in the tests. It imports no torch, so a new one starts fast."""

import os
import threading
import time
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.neighbors import NearestCentroid

from cfrcf.parallel import core_share


class Logged:
    """Notes each process that unpickles it, in the file `log`."""

    def __setstate__(self, state):
        vars(self).update(state)
        if self.log and self.home != os.getpid():
            with Path(self.log).open("a") as file:
                print(os.getpid(), file=file)


class LoggedImages(Logged):
    def __init__(self, images, log):
        self.images, self.log, self.home = images, log, os.getpid()

    def __len__(self):
        return len(self.images)

    def __getitem__(self, index):
        return self.images[index]


class Centroids(Logged, ClassifierMixin, BaseEstimator):
    """Ends its worker abruptly, once, if `fuse` names a file that is there."""

    def __init__(self, shrink=None, fuse=None, log=None, home=None):
        self.shrink, self.fuse, self.log, self.home = shrink, fuse, log, home

    def fit(self, X, y):
        self.inner_ = NearestCentroid(shrink_threshold=self.shrink).fit(_rows(X), y)
        self.classes_, self.process_ = self.inner_.classes_, os.getpid()
        return self

    def predict_proba(self, X):
        if self.fuse and core_share():
            try:
                Path(self.fuse).unlink()
                os._exit(1)
            except FileNotFoundError:
                pass
        return self.inner_.predict_proba(_rows(X))

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def _rows(images):
    return np.reshape(images, (len(images), -1)).astype(float)


def count_threads(n_jobs):
    """Return how many threads `for_each` uses."""
    from cfrcf.compiled import for_each

    seen = set()
    for_each(lambda _: (seen.add(threading.get_ident()), time.sleep(0.01)), 6, n_jobs)
    return len(seen)


def count_library_threads(*_):
    """Return the most threads that torch, OpenMP or BLAS would use."""
    import torch
    from threadpoolctl import threadpool_info

    from cfrcf.networks import one_thread

    with one_thread():  # Leaving this must not lift the worker's limit.
        pass
    return max(torch.get_num_threads(), *(p["num_threads"] for p in threadpool_info()))
