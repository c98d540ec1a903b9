import pytest
import samples
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    return samples.model(tmp_path_factory.mktemp("model"))


@pytest.fixture
def small(model):
    """Options that make a job quick, with several windows on a small photo."""
    return {"model": model, **samples.SMALL}


@pytest.fixture
def photo(tmp_path):
    return samples.write(tmp_path / "in" / "photo.tif", samples.scene()[0])


@pytest.fixture
def legend(tmp_path):
    path = tmp_path / "legend.csv"
    path.write_text(samples.LEGEND_CSV)
    return path
