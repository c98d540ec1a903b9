"""Scripts that were written for a release still work: the public interface may grow, but not change."""

import pytest

from maptriage.engine.options import ReportOptions
from tests.compatibility import interface
from tests.compatibility.comparing import RELEASE, RELEASES, breaking_changes, released


@pytest.mark.parametrize("part", interface.PARTS)
def test_the_interface_includes_the_released_ones(part):
    current = interface.PARTS[part]()
    for version, release in RELEASES.items():
        assert breaking_changes(released("interface", release)[part], current) == [], version


def test_each_outcome_keeps_its_exit_status(tmp_path):
    assert interface.exit_statuses(RELEASE, tmp_path) == released("interface")["exit_statuses"]


def changes_to(function):
    old = interface.describe_function(lambda queue, out, *, classes=None: None, {})
    return breaking_changes(old, interface.describe_function(function, {}))


def test_a_new_optional_argument_passes():
    assert changes_to(lambda queue, out=".", more=1, *, also=2, classes=None: None) == []


@pytest.mark.parametrize(
    "function",
    [
        pytest.param(lambda queue, out: None, id="removed"),
        pytest.param(lambda queue, folder, *, classes=None: None, id="renamed"),
        pytest.param(lambda out, queue, *, classes=None: None, id="reordered"),
        pytest.param(lambda queue, *, out, classes=None: None, id="no longer positional"),
        pytest.param(lambda queue, out, /, *, classes=None: None, id="no longer a keyword"),
        pytest.param(lambda queue, out, *, classes=(): None, id="another default"),
        pytest.param(lambda queue, out, *, more, classes=None: None, id="newly required"),
    ],
)
def test_a_changed_argument_fails(function):
    assert changes_to(function)


def test_choices_may_only_be_added_at_the_end_and_limits_only_widen():
    old = {"choices": ["tile", "polygon"], "limits": [1, 10]}
    assert breaking_changes(old, {"choices": ["tile", "polygon", "line"], "limits": [0, 20], "added": 1}) == []
    for choices in (["tile"], ["polygon", "tile"], ["line", "tile", "polygon"]):
        assert breaking_changes(old, {**old, "choices": choices})
    assert breaking_changes(old, {**old, "limits": [2, 10]})
    assert breaking_changes(old, {"limits": [1, 10]}) == ["/choices is gone"]


def test_options_count_alike_whether_or_not_the_signature_lists_them():
    specs = {"target": ReportOptions.specs()["target"]}

    def changes(function):
        old = interface.describe_function(lambda **options: None, specs)
        return breaking_changes(old, interface.describe_function(function, specs))

    assert changes(lambda *, target=0.85: None) == changes(lambda *, target=None: None) == []
    assert changes(lambda *, target=0.9: None)
    assert changes(lambda: None)
