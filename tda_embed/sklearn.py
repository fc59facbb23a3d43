"""scikit-learn estimators."""

from collections.abc import Callable, Iterable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.metrics import pairwise_distances
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from tda_embed import errors, options
from tda_embed.arrays import Floats
from tda_embed.batch import Failed, certify_many
from tda_embed.embedding import Embedder, embed
from tda_embed.engines import Filtration
from tda_embed.input import Data, require_array_like
from tda_embed.pipeline import Certificate
from tda_embed.runtime.budget import Budget


class IsometricEmbedding(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Coordinates with the least worst-case distortion of near distances: `tda_embed.embed` as a transformer.

    Args:
        epsilon: Pairs closer than this keep their distance. None chooses it from the data.
        c2: No pair comes closer than this times its distance. None chooses it from the data.
        n_components: The dimension. None leaves it free.
        metric: "precomputed" for a distance matrix, or a metric of `pairwise_distances` for features.
        solver: "lowrank" or "cvxpy".
        tol: The relative gap to the lower bound at which the solver stops.
        random_state: The seed of the solver's start.
        max_memory: The budget of each call, in bytes or as text such as "2GB".

    Attributes:
        embedding_: The coordinates of the training points.
        distortion_: Their measured distortion t.
        result_: The whole `Embedding`.

    Example:
        >>> import tda_embed as te
        >>> distances = te.datasets.circle(30, "even").distances
        >>> te.sklearn.IsometricEmbedding(n_components=2).fit_transform(distances).shape
        (30, 2)
    """

    def __init__(
        self,
        epsilon: float | None = None,
        c2: float | None = None,
        n_components: int | None = None,
        *,
        metric: str | Callable[[Floats, Floats], float] = "precomputed",
        solver: str = "lowrank",
        tol: float | None = None,
        random_state: int | np.random.RandomState | None = 0,
        max_memory: float | str | None = None,
    ) -> None:
        self.epsilon = epsilon
        self.c2 = c2
        self.n_components = n_components
        self.metric = metric
        self.solver = solver
        self.tol = tol
        self.random_state = random_state
        self.max_memory = max_memory

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        checked = self._validated(X, reset=True)
        if self.metric != "precomputed":
            self.training_points_ = checked.copy()
            distances = self._to_training_points(checked)
        else:
            distances = checked
        seed = self.random_state
        seed = seed if isinstance(seed, int) else int(check_random_state(seed).randint(2**31 - 1))
        # A DataFrame goes in whole, so that its rows and columns are matched by label.
        data = X if self.metric == "precomputed" and hasattr(X, "columns") else distances
        made = 0 if data is X else distances.nbytes
        with Budget.of(self.max_memory).less(made).in_force():
            self.result_ = embed(
                data,
                self.epsilon,
                self.c2,
                self.n_components,
                self.solver,
                tol=self.tol,
                random_state=seed,
            )
        self.embedding_, self.distortion_ = np.array(self.result_.points), self.result_.distortion
        self._n_features_out = self.embedding_.shape[1]
        return self

    def fit_transform(self, X: ArrayLike, y: object = None) -> Floats:
        return self.fit(X).embedding_.copy()

    def transform(self, X: ArrayLike) -> Floats:
        """Place new points. With precomputed distances, X has one column per training point."""
        distances = self._distances(X)
        with Budget.of(self.max_memory).less(0 if distances is X else distances.nbytes).in_force():
            return np.array(self.result_.place(distances))

    def score(self, X: ArrayLike, y: object = None) -> float:
        """Minus the root mean square relative error of the distances from placed to training points."""
        given = self._distances(X)
        self._require_memory(2 * len(given), given.shape[1])
        built, usable = (
            pairwise_distances(self.result_.place(given), self.embedding_),
            (given > 0) & (given < np.inf),
        )
        return -float(np.sqrt(np.mean((built[usable] / given[usable] - 1) ** 2)))

    def _distances(self, X: ArrayLike) -> Floats:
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
        self._require_memory(len(points), len(self.training_points_))
        return np.asarray(pairwise_distances(points, self.training_points_, metric=metric))

    def _require_memory(self, rows: int, columns: int) -> None:
        work = f"A table of {rows:,} × {columns:,} distances"
        Budget.of(self.max_memory).require(24 * rows * columns, work, "Pass fewer points at a time")

    def _validated(self, X: ArrayLike, reset: bool) -> Floats:
        with Budget.of(self.max_memory).in_force():
            require_array_like(X)
        checked: Floats = validate_data(self, X, reset=reset, dtype=[np.float64, np.float32])
        if self.metric == "precomputed":
            check_non_negative(checked, type(self).__name__)
        return checked

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags


class CertifiedCohomology(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A list of distance matrices or point clouds in, one row of Betti numbers each out.

    A result without Betti numbers gives a row of NaN, never of zeros.

    Args:
        reach: A lower bound on each shape's reach.
        covering_radius: Every point of each shape is this close to a sample. Without both, it estimates.
        kind: "geodesic", "euclidean" or "points".
        noise: The greatest error of an entry or, for points, their greatest distance from the shape.
        relative_noise: The greatest error of an entry, as a fraction of the true distance.
        max_degree: The last column's degree.
        field: A prime, or 0 for the reals.
        filtration: "cech", "rips" or a plugin.
        embedder: "sdp", "mds", "mvu", a plugin, or None to work on the input's own distances.
        require: "certified" turns estimates into NaN too.
        n_jobs: How many inputs to work on at once.
        max_memory: The budget for all the inputs of one call, workers included.
        options: Any further keywords of `certify`.

    Attributes:
        certificates_: One per input of the latest `fit` or `fit_transform`.

    Example:
        >>> import tda_embed as te
        >>> matrices = [te.datasets.circle(200).distances, te.datasets.sphere(300).distances]
        >>> te.sklearn.CertifiedCohomology(1, 0.45).fit_transform(matrices).tolist()
        [[1.0, 1.0, 0.0], [1.0, 0.0, 1.0]]
    """

    def __init__(
        self,
        reach: float | None = None,
        covering_radius: float | None = None,
        *,
        kind: options.Kind | None = None,
        noise: float = 0.0,
        relative_noise: float = 0.0,
        max_degree: int = 2,
        field: int = 2,
        filtration: str | Filtration | type[Filtration] | None = None,
        embedder: str | Embedder | type[Embedder] | None = "sdp",
        require: str | None = None,
        n_jobs: int | None = None,
        max_memory: float | str | None = None,
        options: dict[str, object] | None = None,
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
        self.max_memory = max_memory
        self.options = options

    def fit(self, X: Iterable[Data], y: object = None) -> Self:
        self.certificates_ = self._certificates(X)
        return self

    def fit_transform(self, X: Iterable[Data], y: object = None) -> Floats:
        return self._table(self.fit(X).certificates_)

    def transform(self, X: Iterable[Data]) -> Floats:
        """Nothing is learnt in `fit`, so this may be called without it."""
        return self._table(self._certificates(X))

    def _certificates(self, X: Iterable[Data]) -> list[Certificate]:
        keywords = self.get_params(deep=False)
        options.choice("require", keywords.pop("require"), (None, "certified"))
        options.degree(self.max_degree)
        extra, certificates = keywords.pop("options") or {}, []
        if self.max_memory is None:
            del keywords["max_memory"]  # it may be among the options
        for place, result in enumerate(certify_many(X, **keywords, **extra)):
            if isinstance(result, Failed):
                raise getattr(errors, result.error, RuntimeError)(f"Input {place}: {result.reason}")
            certificates.append(result)
        return certificates

    def _table(self, certificates: list[Certificate]) -> Floats:
        table = np.full((len(certificates), self.max_degree + 1), np.nan)
        for row, result in zip(table, certificates, strict=True):
            if result.betti is not None and self.require in (None, result.status):
                row[:] = result.betti
        return table

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[np.object_]:
        return np.array([f"betti{degree}" for degree in range(self.max_degree + 1)], object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit, tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, False, True
        return tags
