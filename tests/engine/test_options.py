import inspect
import pkgutil

import pytest
from samples import refused

from maptriage import engine
from maptriage.engine.options import QueueOptions, SegmentOptions, TrainOptions


def test_a_job_shows_its_options_in_its_signature_and_help():
    parameters = inspect.signature(engine.run).parameters
    assert list(parameters)[:2] == ["images", "out"]
    assert (parameters["passes"].default, parameters["tile_size"].default) == (20, 256)
    for name, spec in {**SegmentOptions.specs(), **QueueOptions.specs()}.items():
        assert parameters[name].kind is inspect.Parameter.KEYWORD_ONLY
        assert f"{name}: {spec.help}" in " ".join(engine.run.__doc__.split())


def test_no_submodule_hides_a_public_name():
    assert not {module.name for module in pkgutil.iter_modules(engine.__path__)} & set(engine.__all__)


def test_values_are_taken_as_people_type_them():
    assert SegmentOptions(bands="3, 2;1", passes="5.0", device="CPU") == SegmentOptions(
        bands=(3, 2, 1), passes=5, device="cpu"
    )
    assert QueueOptions(policy="Expected_Error", measure="MC-entropy").measure == "mc_entropy"
    assert TrainOptions(architecture="DeepLabV3+").architecture == "deeplabv3plus"


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"passes": -1}, "option_range"),
        ({"passes": "nan"}, "option_range"),
        ({"passes": 1.5}, "option_integer"),
        ({"background_threshold": "0,5"}, "option_number"),
        ({"window": 100}, "option_multiple"),
        ({"window": 64}, "overlap_too_large"),
        ({"device": "tpu"}, "option_choice"),
        ({"overwrite": "no"}, "option_flag"),
        ({"passes": 0, "measures": "bald"}, "measure_needs_passes"),
    ],
)
def test_bad_values_are_refused(options, code):
    with refused(code):
        SegmentOptions(**options)
