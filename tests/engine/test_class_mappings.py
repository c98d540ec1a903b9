"""Legends from a ``class_mappings.json``."""

import json

import pytest
from samples import refused

from maptriage.engine.legend import find_legend

AIHUB = [10, 20, 30, 40, 50, 55, 60, 70, 80, 95, 100]


def test_numbers_may_be_text_or_have_a_point(tmp_path):
    colours = {0: [255.0, 0.0, 16.0], 1: ["1", "2", "3"]}
    (tmp_path / "a.json").write_text(json.dumps({"dn_map": {0: 10.0, 1: "20"}, "color_map": colours}))
    assert [(x.code, x.color) for x in find_legend(tmp_path / "a.json").classes] == [(10, "#ff0010"), (20, "#010203")]


def test_the_codes_of_ai_hub_get_their_names(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps({"dn_map": dict(enumerate(AIHUB))}))
    legend = find_legend(tmp_path / "a.json")
    assert (legend.codes, legend.names[0], legend.background, legend.code_of(75)) == (AIHUB, "Building", 10, 70)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ('{"dn_map": {"0": 1, "1": 2}', "bad_json"),
        ('{"dn_map": {"0": 1, "1": 2, "1": 3}}', "bad_json"),
        ('{"dn_map": {"0": 1, "2": 2}}', "legend_mappings"),
        ('{"dn_map": {"0": 1, "1": 2.5}}', "legend_mapping_value"),
        ('{"dn_map": {"0": 1, "1": 2}, "color_map": {"0": [0, 0, 300]}}', "legend_mapping_value"),
        ('{"dn_map": {"0": 1, "1": 2}, "color_map": {"0": [1.0, 0.0, 0.0]}}', "legend_mapping_value"),
        ('{"dn_map": {"0": 1, "1": 1}}', "legend_twice"),
    ],
)
def test_faulty_class_mappings_are_refused(text, code, tmp_path):
    (tmp_path / "a.json").write_text(text)
    with refused(code, "a.json"):
        find_legend(tmp_path / "a.json")
