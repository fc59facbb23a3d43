import numpy as np
import pandas
import pytest
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import estimator_checks

import tda_embed as te
from tda_embed.sklearn import CertifiedCohomology, IsometricEmbedding

SPHERE = te.datasets.sphere(90)
MATRICES = [
    make(size, "even").distances
    for size in (40, 45, 50, 55)
    for make in (te.datasets.circle, te.datasets.sphere)
]


@estimator_checks.parametrize_with_checks(
    [
        IsometricEmbedding(n_components=2, tol=0.5),
        IsometricEmbedding(metric="euclidean"),
        CertifiedCohomology(),
    ]
)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "name",
    ["no_attributes_set_in_init", "parameters_default_constructible", "get_params_invariance", "set_params"],
)
def test_the_checks_that_apply_to_a_list_of_matrices(name):
    getattr(estimator_checks, f"check_{name}")("CertifiedCohomology", CertifiedCohomology(reach=1))


def test_new_points_land_at_their_distances():
    fitted = IsometricEmbedding(epsilon=0.9, n_components=3).fit(SPHERE.distances[:70, :70])
    given = SPHERE.distances[70:, :70]
    built = cdist(fitted.transform(given), fitted.embedding_)
    assert np.abs(built / given - 1)[given < 0.9].max() < 0.15
    assert fitted.get_feature_names_out().tolist() == [f"isometricembedding{axis}" for axis in range(3)]


def test_labelled_columns_are_matched_by_name():
    names = [f"p{index}" for index in range(90)]
    frame = pandas.DataFrame(SPHERE.distances, names, names)[names[::-1]]
    fitted = IsometricEmbedding(n_components=3).fit(frame)
    np.testing.assert_allclose(fitted.transform(frame), fitted.embedding_, atol=1e-9)


def test_a_grid_search_over_the_embedding():
    pipeline = make_pipeline(IsometricEmbedding(epsilon=1.0), KNeighborsClassifier(1))
    octants = (SPHERE.points > 0) @ [1, 2, 4]
    search = GridSearchCV(pipeline, {"isometricembedding__n_components": [1, 3]}, cv=3, error_score="raise")
    assert search.fit(SPHERE.distances, octants).best_params_ == {"isometricembedding__n_components": 3}
    unsupervised = GridSearchCV(
        IsometricEmbedding(epsilon=1.0), {"n_components": [1, 3]}, cv=3, error_score="raise"
    )
    assert unsupervised.fit(SPHERE.distances).best_params_ == {"n_components": 3}


def test_a_grid_search_over_certificates():
    pipeline = make_pipeline(CertifiedCohomology(reach=1, covering_radius=0.5), DecisionTreeClassifier())
    search = GridSearchCV(pipeline, {"certifiedcohomology__max_degree": [0, 2]}, cv=2, error_score="raise")
    assert (search.fit(MATRICES, [0, 1] * 4).best_score_, search.best_estimator_[0].max_degree) == (1, 2)


def test_no_answer_is_nan_and_the_certificates_are_kept():
    estimator = clone(CertifiedCohomology(reach=1, covering_radius=0.5))
    table = estimator.fit_transform([*MATRICES[:2], MATRICES[0] ** 2])
    np.testing.assert_array_equal(table, [[1, 1, 0], [1, 0, 1], [np.nan] * 3])
    assert [each.status for each in estimator.certificates_] == ["certified", "certified", "refuted"]
    assert CertifiedCohomology().transform(MATRICES[:1]).tolist() == [[1, 1, 0]]
    assert np.isnan(CertifiedCohomology(require="certified").transform(MATRICES[:1])).all()
    with pytest.raises(te.InputError, match="Input 1"):
        estimator.transform([MATRICES[0], -MATRICES[0]])


def test_diagrams_go_straight_into_persim_and_gudhi():
    import persim

    first, second = (
        te.certify(m, reach=1, covering_radius=0.4, landmarks=30).diagrams[0] for m in MATRICES[:2]
    )
    with pytest.warns(UserWarning, match="non-finite"):
        distance = persim.bottleneck(first, second)
    gudhi = pytest.importorskip("gudhi")
    from gudhi.representations import DiagramSelector, Landscape

    assert distance == pytest.approx(gudhi.bottleneck_distance(first, second))
    assert (
        make_pipeline(DiagramSelector(use=True), Landscape()).fit_transform([first, second]).any(axis=1).all()
    )


def test_transform_leaves_the_estimator_as_it_was():
    estimator = CertifiedCohomology(reach=1, covering_radius=0.5).fit(MATRICES[:2])
    before = dict(vars(estimator))
    assert estimator.transform(MATRICES[:1]).tolist() == [[1, 1, 0]]
    assert vars(estimator) == before
