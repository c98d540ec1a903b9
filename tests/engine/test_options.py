import pytest
from samples import refused

from maptriage.engine.options import QueueOptions, SegmentOptions, TrainOptions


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
