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


@pytest.fixture
def dataset(tmp_path):
    """Scenes larger and smaller than a crop, with an alias and unlabelled pixels."""
    for seed, (partition, shape) in enumerate([("train", (200, 260)), ("train", (40, 50)), ("val", (96, 120))]):
        pixels, labels = samples.scene(*shape, seed)
        labels[::2][labels[::2] == 70] = 71
        labels[:4] = 255
        samples.write(tmp_path / "data" / partition / "image" / f"{seed}.tif", pixels)
        samples.write(tmp_path / "data" / partition / "label" / f"{seed}.png", labels, crs=None, transform=None)
    return tmp_path / "data"
