"""Pairing a map's classes with a model's, with and without a crosswalk table."""

import pytest
from maps import table
from samples import Recorder, refused
from third_party import NAMES, parcels, probabilities, save

from maptriage.engine import queue
from maptriage.engine.store.queue_info import read_info


@pytest.fixture
def risks_and_suggestions(tmp_path):
    """A function that queues six parcels with a crosswalk, and returns each one's mean risk and suggested class.

    The model predicts Land, Road and Forest in each row of parcels.
    """

    def run(classes, text, names=NAMES, **options):
        (tmp_path / "pairs.csv").write_text(text or "", encoding="utf-8")
        files = {"probability_raster": probabilities(tmp_path, names), "legend_map": text and tmp_path / "pairs.csv"}
        result = queue(save(parcels(classes), tmp_path / "map.gpkg"), tmp_path / "q.gpkg", **files, **options)
        units = table(result.queue).sort_values("feature_id")
        return list(zip((units["expected_errors"] / 400).round(2), units["runner_up_name"].fillna("")))

    return run


def test_many_to_one_one_to_many_and_a_class_that_the_model_lacks(risks_and_suggestions):
    text, feedback = "map,model\nOpen,Land\nopen,road\nPine,Forest\nOak,Forest\nCemetery,\n", Recorder()
    found = risks_and_suggestions(["Open", "Oak", "Pine", "Cemetery", "Open", "Open"], text, feedback=feedback)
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
def test_tables_by_code_and_name(risks_and_suggestions, text, names):
    found = risks_and_suggestions([110, 110, 310, 110, 110, 310], text, names)
    assert found == [(0.2, ""), (0.95, "120 Road" if names == NAMES else "120"), (0.2, "")] * 2


def test_names_pair_without_a_table_and_unpaired_classes_give_a_warning(risks_and_suggestions):
    feedback = Recorder()
    found = risks_and_suggestions(["forest", "ROAD", "Forest", "Marsh", "Land", "Road"], None, feedback=feedback)
    assert [risk for risk, _ in found] == [0.95, 0.2, 0.2, 0, 0.95, 0.95]
    assert feedback.warnings == ["classes_unpaired"]


def test_a_class_of_the_model_that_is_not_mapped_yet_can_be_suggested(risks_and_suggestions, tmp_path):
    assert risks_and_suggestions(["Land", "Land", "Forest"] * 2, None)[1] == (0.95, "Road")
    assert sorted(read_info(tmp_path / "q.gpkg").legend.names) == sorted(NAMES)


def test_names_alone_never_pair_by_their_order(risks_and_suggestions):
    with refused("legends_unpaired"):
        risks_and_suggestions(["Sol", "Route", "Bois"] * 2, None)
    with refused("legends_unpaired"):
        risks_and_suggestions(["Sol", "Route", "Bois"] * 2, None, None)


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
def test_a_faulty_table_is_refused(risks_and_suggestions, code, text, names, mentioning):
    with refused(code, mentioning):
        risks_and_suggestions([110, 120] * 3, text, names)
