"""Save the models that every later release must open, with their answers.

Run this once for each release, and never change or remove a released file. Files that
exist are left as they are:

    python tests/persistence/saved/make.py

To keep scikit-learn's own steps as the installed version of it saves them, add the
argument ``scikit-learn``.
"""

import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np
from sklearn import ensemble
from sklearn.calibration import CalibratedClassifierCV
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MaxAbsScaler, StandardScaler
from sklearn.svm import SVC

import cfrcf


def keep(name, model, inputs):
    path = Path(__file__).with_name(f"{name}.cfrcf")
    if path.exists():
        return
    cfrcf.save_model(model, path)
    np.savez_compressed(
        path.with_suffix(".npz"),
        inputs=inputs,
        labels=model.predict(inputs),
        probabilities=model.predict_proba(inputs),
    )


def keep_own_models():
    phantoms = cfrcf.make_phantoms(n_patients=10, size=40)
    images, labels, groups = phantoms.images, phantoms.labels, phantoms.groups
    unseen = cfrcf.make_phantoms(n_patients=2, size=40, random_state=1).images
    release = f"cfrcf-{version('cfrcf')}"

    default = cfrcf.recipe("cfrcf", size=32, window=(-600, 1500), random_state=0)
    default.set_params(reducer=cfrcf.ConvReducer(5))  # Keeps the file small.
    keep(f"{release}-default", default.fit(images, labels, groups), unseen)

    cubes = [
        cfrcf.MorphologicalProfile(),
        cfrcf.AttributeProfile(),
        cfrcf.GaborCube(),
        cfrcf.LocalBinaryPattern(),
    ]
    pipeline = make_pipeline(
        cfrcf.Resize(12),
        cfrcf.Grey(),
        cfrcf.CubeUnion(cubes),
        cfrcf.ConvReducer(4, architecture="paper", epochs=2, random_state=0),
        LogisticRegression(),
    )
    keep(f"{release}-pipeline", pipeline.fit(images, labels), unseen)

    training = {"epochs": 4, "batch_size": 8, "random_state": 0}
    locator = make_pipeline(cfrcf.Resize(8), cfrcf.SmallCNN("sigmoid", **training))
    network = make_pipeline(cfrcf.Sobel(), cfrcf.SmallCNN(**training))
    steps = {
        "resize": cfrcf.Resize(16),
        "crop": cfrcf.OcclusionCrop(locator, grid=3),
        "contrast": cfrcf.AdaptiveContrast(),
        "equalize": cfrcf.Equalize(),
        "thresholds": cfrcf.MultilevelThreshold(),
        "model": cfrcf.Augmented(network, cfrcf.RandomAffine(1, random_state=0)),
    }
    filters = cfrcf.GroupedPipeline(list(steps.items()))
    keep(f"{release}-filters", filters.fit(images, labels, groups), unseen)

    cxrvn = cfrcf.recipe("cxrvn", size=32, epochs=4, random_state=0)
    keep(f"{release}-cxrvn", cxrvn.fit(images, labels, groups), unseen)


def keep_scikit_learn_steps():
    rows = np.random.default_rng(0).random((50, 5))
    members = [
        CalibratedClassifierCV(SVC(), cv=2),
        GridSearchCV(SVC(), {"C": [1, 2]}, cv=2),
        RidgeClassifier(),
        KNeighborsClassifier(),
        ensemble.RandomForestClassifier(2, random_state=0),
        ensemble.GradientBoostingClassifier(n_estimators=1, random_state=0),
        ensemble.HistGradientBoostingClassifier(max_iter=1, min_samples_leaf=5),
    ]
    model = make_pipeline(
        SimpleImputer(),
        FunctionTransformer(np.log1p),
        MaxAbsScaler(),
        StandardScaler(),
        SelectKBest(k=4),
        PCA(3),
        ensemble.StackingClassifier([(str(i), m) for i, m in enumerate(members)], cv=2),
    )
    model.fit(rows[:42], np.arange(42) % 3)
    keep(f"scikit-learn-{version('scikit-learn')}", model, rows[42:])


if __name__ == "__main__":
    keep_scikit_learn_steps() if "scikit-learn" in sys.argv else keep_own_models()
