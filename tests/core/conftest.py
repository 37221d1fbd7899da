import pytest

from core.engine import Engine
from core.training import train
from tests.core.sites import blog, engine_of


@pytest.fixture(scope="session")
def trained_arrays():
    engine = engine_of(*blog())
    train(engine)
    return engine.to_arrays()


@pytest.fixture
def trained(trained_arrays):
    return Engine().restore({name: array.copy() for name, array in trained_arrays.items()})


@pytest.fixture(params=["untrained", "trained"])
def engine(request):
    """The same blog, before and after a retrain."""
    return engine_of(*blog()) if request.param == "untrained" else request.getfixturevalue("trained")
