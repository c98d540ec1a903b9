import numpy as np
import pytest
from elsewhere import NAMES, parcels, probabilities, save
from hypothesis import given
from hypothesis import strategies as st
from maps import table
from samples import Recorder, refused

from maptriage.engine import queue
from maptriage.engine.external.disagreement import risk_and_alternative
from maptriage.engine.store.queue_info import read_info


@pytest.fixture
def judged(tmp_path):
    """By feature: its mean risk and its suggestion. The model sees Land, Road and Forest in each row."""

    def run(classes, text, names=NAMES, **options):
        (tmp_path / "pairs.csv").write_text(text or "", encoding="utf-8")
        files = {"probability_raster": probabilities(tmp_path, names), "legend_map": text and tmp_path / "pairs.csv"}
        result = queue(save(parcels(classes), tmp_path / "map.gpkg"), tmp_path / "q.gpkg", **files, **options)
        units = table(result.queue).sort_values("feature_id")
        return list(zip((units["expected_errors"] / 400).round(2), units["runner_up_name"].fillna("")))

    return run


def test_many_to_one_one_to_many_and_a_class_that_the_model_lacks(judged):
    text, feedback = "map,model\nOpen,Land\nopen,road\nPine,Forest\nOak,Forest\nCemetery,\n", Recorder()
    found = judged(["Open", "Oak", "Pine", "Cemetery", "Open", "Open"], text, feedback=feedback)
    assert found == [(0.05, ""), (0.85, "Open"), (0.2, ""), (0, ""), (0.15, ""), (0.8, "Oak")]
    assert not feedback.warnings


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("map,model\n110,Land\n120,Road\n310,Forest\n", NAMES),
        ("\ufeffTitle\n\nMap code;Map name;Model name\r\n110.0;a;land\r\n120;b;road\r\n310 320;c;forest\r\n", NAMES),
        ("from,to\n110,0\n120,1\n310,2\n", None),
        ("from,to\n110,1\n120,2\n310,3\n", None),
        ("model\tmap\nBand 1\t110\nband 2\t120\nBand 3\t310\n", None),
        ("map,model\n110,10\n120,20\n310,70\n", ["10", "20", "70"]),
    ],
)
def test_tables_by_code_and_name(judged, text, names):
    found = judged([110, 110, 310, 110, 110, 310], text, names)
    assert found == [(0.2, ""), (0.95, "120 Road" if names == NAMES else "120"), (0.2, "")] * 2


def test_names_pair_without_a_table_and_the_rest_is_announced(judged):
    feedback = Recorder()
    found = judged(["forest", "ROAD", "Forest", "Marsh", "Land", "Road"], None, feedback=feedback)
    assert [risk for risk, _ in found] == [0.95, 0.2, 0.2, 0, 0.95, 0.95]
    assert feedback.warnings == ["classes_unpaired"]


def test_a_class_of_the_model_that_is_not_mapped_yet_can_be_suggested(judged, tmp_path):
    assert judged(["Land", "Land", "Forest"] * 2, None)[1] == (0.95, "Road")
    assert sorted(read_info(tmp_path / "q.gpkg").legend.names) == sorted(NAMES)


def test_names_alone_never_pair_by_their_order(judged):
    with refused("legends_unpaired"):
        judged(["Sol", "Route", "Bois"] * 2, None)
    with refused("legends_unpaired"):
        judged(["Sol", "Route", "Bois"] * 2, None, None)


@pytest.mark.parametrize(
    ("code", "text", "names", "mentioning"),
    [
        ("legend_map_class", "map,model\n110,Land\n120,Street\n", NAMES, "line 3: 'Street'"),
        ("legend_map_class", "map,model\nLand,110\n", NAMES, "line 2: 'Land'"),
        ("legend_map_band", "map,model\n110,1\n120,2\n", None, "Band 1"),
        ("legend_map_empty", "map,model\n110,\n", NAMES, "pairs.csv"),
        ("table_columns", "110,Land\n", NAMES, "map, model"),
    ],
)
def test_a_faulty_table_is_refused(judged, code, text, names, mentioning):
    with refused(code, mentioning):
        judged([110, 120] * 3, text, names)


@given(st.integers(0, 2**31))
def test_risk_and_suggestion_follow_their_definition(seed):
    rng = np.random.default_rng(seed)
    pairs, indices = rng.random((4, 5)) < 0.3, rng.integers(0, 4, (1, 12)).astype(np.uint8)
    values = rng.dirichlet([0.5] * 5, (1, 12)).transpose(2, 0, 1).astype(np.float32)
    (risk,), other = risk_and_alternative(indices, values, pairs, ["risk"], disputed=True)
    sets = [set(np.flatnonzero(row)) for row in pairs]
    for pixel, index in enumerate(indices[0]):
        own = sum(values[band, 0, pixel] for band in sets[index])
        rivals = [sum(values[band, 0, pixel] for band in theirs - sets[index]) for theirs in sets]
        assert risk[0, pixel] == pytest.approx(1 - own if sets[index] else 0, abs=1e-6)
        assert other[0, pixel] == (np.argmax(rivals) if sets[index] and max(rivals) > own else 255)
