import numpy as np
import pytest


@pytest.fixture
def circle():
    """Geodesic distances of 24 equally spaced points of the unit circle."""
    steps = np.abs(np.arange(24)[:, None] - np.arange(24))
    return np.minimum(steps, 24 - steps) * np.pi / 12


@pytest.fixture
def cloud():
    return np.random.default_rng(0).normal(size=(7, 3))


@pytest.fixture
def matrix(cloud):
    """No two pairs are alike, so any misplaced entry shows."""
    return np.linalg.norm(cloud[:, None] - cloud, axis=2)


@pytest.fixture
def write(tmp_path):
    def write(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
