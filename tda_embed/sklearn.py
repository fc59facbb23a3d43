"""scikit-learn estimators."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.metrics import pairwise_distances
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from tda_embed import errors, options
from tda_embed.arrays import Floats
from tda_embed.batch import Failed, certify_many
from tda_embed.embedding import embed


class IsometricEmbedding(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Coordinates with the least worst-case distortion of near distances: `tda_embed.embed` as a transformer.

    Args:
        epsilon: Pairs closer than this keep their distance. None chooses it from the data.
        c2: No pair comes closer than this times its distance. None chooses it from the data.
        n_components: The dimension. None leaves it free.
        metric: "precomputed" for a distance matrix, or a metric of `pairwise_distances` for features.

    Attributes:
        embedding_: The coordinates of the training points.
        distortion_: Their measured distortion t.
        result_: The whole `Embedding`.
    """

    def __init__(
        self,
        epsilon: float | None = None,
        c2: float | None = None,
        n_components: int | None = None,
        *,
        metric: Any = "precomputed",
        solver: str = "lowrank",
        tol: float | None = None,
        random_state: Any = 0,
    ) -> None:
        self.epsilon = epsilon
        self.c2 = c2
        self.n_components = n_components
        self.metric = metric
        self.solver = solver
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        checked = self._validated(X, reset=True)
        if self.metric != "precomputed":
            self.training_points_ = checked.copy()
            distances = self._to_training_points(checked)
        else:  # a DataFrame goes in whole, so that its rows and columns are matched by label
            distances = X if hasattr(X, "columns") else checked
        seed = self.random_state
        seed = seed if isinstance(seed, int) else int(check_random_state(seed).randint(2**31 - 1))
        self.result_ = embed(
            distances, self.epsilon, self.c2, self.n_components, self.solver, tol=self.tol, random_state=seed
        )
        self.embedding_, self.distortion_ = np.array(self.result_.points), self.result_.distortion
        self._n_features_out = self.embedding_.shape[1]
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        return self.fit(X).embedding_.copy()

    def transform(self, X: Any) -> Floats:
        """Place new points. With precomputed distances, X has one column per training point."""
        distances = self._distances(X)
        return np.array(self.result_.place(distances))

    def score(self, X: Any, y: Any = None) -> float:
        """Minus the root mean square relative error of the distances from placed to training points."""
        given = self._distances(X)
        built, usable = (
            pairwise_distances(self.result_.place(given), self.embedding_),
            (given > 0) & (given < np.inf),
        )
        return -float(np.sqrt(np.mean((built[usable] / given[usable] - 1) ** 2)))

    def _distances(self, X: Any) -> Floats:
        check_is_fitted(self)
        checked = self._validated(X, reset=False)
        if self.metric != "precomputed":
            return self._to_training_points(checked)
        names = [str(name) for name in getattr(X, "columns", [])]
        if self.result_.labels and sorted(names) == sorted(self.result_.labels):
            places = {name: place for place, name in enumerate(names)}
            return checked[:, [places[label] for label in self.result_.labels]]
        return checked

    def _to_training_points(self, points: Floats) -> Floats:
        # Minkowski's goes through differences, where scikit-learn's Euclidean loses digits to inner products.
        metric = "minkowski" if self.metric == "euclidean" else self.metric
        return np.asarray(pairwise_distances(points, self.training_points_, metric=metric))

    def _validated(self, X: Any, reset: bool) -> Floats:
        checked: Floats = validate_data(self, X, reset=reset, dtype=[np.float64, np.float32])
        if self.metric == "precomputed":
            check_non_negative(checked, type(self).__name__)
        return checked

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags


class CertifiedCohomology(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A list of distance matrices or point clouds in, one row of Betti numbers each out.

    A result without Betti numbers gives a row of NaN, never of zeros. The arguments are those of `certify`.

    Args:
        require: "certified" turns estimates into NaN too.
        n_jobs: How many inputs to work on at once.
        options: Any further keywords of `certify`.

    Attributes:
        certificates_: One per input of the latest `fit` or `transform`.
    """

    def __init__(
        self,
        reach: float | None = None,
        covering_radius: float | None = None,
        *,
        kind: str | None = None,
        noise: float = 0.0,
        relative_noise: float = 0.0,
        max_degree: int = 2,
        field: int = 2,
        filtration: Any = None,
        embedder: Any = "sdp",
        require: str | None = None,
        n_jobs: int | None = None,
        options: dict[str, Any] | None = None,
    ) -> None:
        self.reach = reach
        self.covering_radius = covering_radius
        self.kind = kind
        self.noise = noise
        self.relative_noise = relative_noise
        self.max_degree = max_degree
        self.field = field
        self.filtration = filtration
        self.embedder = embedder
        self.require = require
        self.n_jobs = n_jobs
        self.options = options

    def fit(self, X: Any, y: Any = None) -> Self:
        self.transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        return self.transform(X)

    def transform(self, X: Any) -> Floats:
        """Nothing is learnt in `fit`, so this may be called without it."""
        keywords = self.get_params(deep=False)
        required, extra = (
            options.choice("require", keywords.pop("require"), (None, "certified")),
            keywords.pop("options"),
        )
        table = np.full((len(X), options.degree(self.max_degree) + 1), np.nan)
        self.certificates_ = certify_many(X, **keywords, **(extra or {}))
        for place, result in enumerate(self.certificates_):
            if isinstance(result, Failed):
                raise getattr(errors, result.error, RuntimeError)(f"Input {place}: {result.reason}")
            if result.betti is not None and required in (None, result.status):
                table[place] = result.betti
        return table

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        return np.array([f"betti{degree}" for degree in range(self.max_degree + 1)], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit, tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, False, True
        return tags
