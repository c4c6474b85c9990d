"""How much of some numbers can be read from feature vectors. It needs no model."""

# mypy: disable-error-code="import-untyped"
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import pearsonr, spearmanr
from sklearn.base import BaseEstimator
from sklearn.compose import TransformedTargetRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import RidgeCV
from sklearn.metrics import r2_score
from sklearn.model_selection import PredefinedSplit
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import StandardScaler

Array = NDArray[np.floating[Any]]
UNSCORED = -1
"""The fold of a row that is only ever fitted."""
MIN_FITTED_ROWS = 20
"""Early stopping sets a tenth aside, and needs two rows there."""
TRIPLES = 5000


def regressors(seed: int) -> dict[str, Any]:
    """The MLP is that of Xia et al., "Can LLMs Learn to Map the World from Local Descriptions?"."""
    mlp = MLPRegressor(
        hidden_layer_sizes=(128, 64),
        max_iter=500,
        early_stopping=True,
        n_iter_no_change=100,
        random_state=seed,
    )
    return {
        "linear": RidgeCV(alphas=np.logspace(-3, 5, 17)),
        "mlp": TransformedTargetRegressor(mlp, transformer=StandardScaler()),
    }


def predict_folds(
    regressor: BaseEstimator, features: Array, targets: Array, folds: NDArray[np.int_]
) -> Array:
    """Each fold is predicted by a fit to all other rows. Unscored rows are left as NaN."""
    predictions = np.full(targets.shape, np.nan)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for fitted, scored in PredefinedSplit(folds).split():
            regressor.fit(features[fitted], targets[fitted].squeeze())
            predictions[scored] = regressor.predict(features[scored]).reshape(len(scored), -1)
    return predictions


def correlations(a: Array, b: Array) -> dict[str, float | None]:
    if len(a) < 2 or np.ptp(a) == 0 or np.ptp(b) == 0:
        return {"pearson": None, "spearman": None}
    return {"pearson": float(pearsonr(a, b)[0]), "spearman": float(spearmanr(a, b)[0])}


def scores(names: list[str], truth: Array, predicted: Array) -> dict[str, Any]:
    misses = np.linalg.norm(predicted - truth, axis=1)
    return {
        "rows": len(truth),
        "targets": {
            name: {
                "mse": float(np.mean((guess - value) ** 2)),
                "mae": float(np.mean(np.abs(guess - value))),
                "r2": float(r2_score(value, guess)) if np.ptp(value) > 0 else None,
                "spearman": correlations(value, guess)["spearman"],
            }
            for name, value, guess in zip(names, truth.T, predicted.T, strict=True)
        },
        "euclidean": {"mean": float(misses.mean()), "std": float(misses.std())},
    }


def consistency(features: Array, targets: Array, seed: int) -> dict[str, Any]:
    """Whether lengths and angles agree in both spaces, over random triples of rows."""
    corner, one, two = np.random.default_rng(seed).integers(len(features), size=(3, TRIPLES))
    arms = [
        (space[one] - space[corner], space[two] - space[corner]) for space in (features, targets)
    ]
    # A triple with two equal points has no angle.
    whole = np.all([np.any(arm != 0, axis=1) for a, b in arms for arm in (a, b, a - b)], axis=0)
    lengths, angles = [], []
    for a, b in ((a[whole], b[whole]) for a, b in arms):
        sides = np.linalg.norm([a, b, a - b], axis=2)
        lengths.append(sides.ravel())
        angles.append(np.arccos(np.clip(np.sum(a * b, axis=1) / (sides[0] * sides[1]), -1, 1)))
    return {"distance": correlations(*lengths), "angle": correlations(*angles)}
