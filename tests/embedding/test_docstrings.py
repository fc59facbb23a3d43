"""What users call has a docstring that names every argument, and an example that runs."""

import doctest
import inspect
import re

import pytest

from tda_embed import datasets, embedding

EMBEDDERS = [embedding.Semidefinite, embedding.ClassicalScaling, embedding.VarianceUnfolding]
PUBLIC = [
    embedding.embed,
    embedding.solve,
    embedding.Program,
    embedding.Embedding,
    embedding.Embedding.place,
    embedding.Embedding.worst_pairs,
    *EMBEDDERS,
    *(embedder.embed for embedder in EMBEDDERS),
    *(getattr(datasets, name) for name in datasets.__all__),
    datasets.Shape.distances_from,
]


@pytest.mark.parametrize("public", PUBLIC, ids=lambda public: public.__qualname__)
def test_arguments_and_example(public):
    text = inspect.getdoc(public)
    arguments = [name for name in inspect.signature(public).parameters if name != "self"]
    assert re.findall(r"^    (\w+): ", text, re.MULTILINE) == arguments
    example = doctest.DocTestParser().get_doctest(text, {}, public.__qualname__, None, None)
    failed, attempted = doctest.DocTestRunner(verbose=False).run(example)
    assert attempted > 1
    assert not failed
