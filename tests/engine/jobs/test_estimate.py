import numpy as np
import pytest
from samples import Recorder, refused
from scipy import stats

from maptriage.engine import estimate
from maptriage.engine.auditing.score_interval import Z

SAMPLE = "stratum,mapped,reference\n" + "1,Forest,Forest\n" * 8 + "1,Forest,Water\n" * 2 + "2,Water,Water\n" * 5
STRATA = "stratum,pixels\n1,1200500\n2,12500\n"


@pytest.fixture
def estimate_from(tmp_path):
    def call(sample=SAMPLE, strata=STRATA, **more):
        (tmp_path / "sample.csv").write_text(sample, encoding="utf-8")
        (tmp_path / "strata.csv").write_text(strata, encoding="utf-8")
        return estimate(tmp_path / "sample.csv", tmp_path / "strata.csv", **more)

    return call


def published(data, name):
    return estimate(data / "estimates" / f"{name}_sample.csv", data / "estimates" / f"{name}_strata.csv")


def test_olofsson_2014(data):
    result = published(data, "olofsson")
    assert (result.overall_accuracy.estimate, result.overall_accuracy.se) == pytest.approx((0.9465, 0.00943), abs=2e-5)
    for name, hectares, accuracies in (
        ("Deforestation", (21158, 6158), (0.880, 0.074, 0.749, 0.213)),
        ("Forest gain", (11686, 3756), (0.733, 0.101, 0.847, 0.254)),
        ("Stable forest", (285770, 15510), (0.927, 0.040, 0.935, 0.034)),
        ("Stable non-forest", (581386, 16281), (0.963, 0.021, 0.962, 0.018)),
    ):
        found = result.classes[name]
        assert (found.area.estimate * 0.09, 1.96 * found.area.se * 0.09) == pytest.approx(hectares, rel=2e-4)
        figures = [
            x for item in (found.users_accuracy, found.producers_accuracy) for x in (item.estimate, 1.96 * item.se)
        ]
        assert figures == pytest.approx(accuracies, abs=6e-4)


def test_stehman_2014(data):
    result = published(data, "stehman")
    for found, value, error in (
        (result.overall_accuracy, 0.630, 0.0846),
        (result.classes["A"].area_share, 0.350, 0.0822),
        (result.classes["C"].area_share, 0.200, 0.0643),
        (result.classes["B"].users_accuracy, 0.574, 0.1248),
        (result.classes["B"].producers_accuracy, 0.794, 0.1165),
    ):
        assert (found.estimate, found.se) == (pytest.approx(value, abs=5e-4), pytest.approx(error, abs=5e-5))


def test_the_intervals_of_one_stratum_start_at_wilsons_and_never_collapse(estimate_from):
    classes = estimate_from().classes
    perfect = classes["Water"].users_accuracy
    assert (perfect.estimate, perfect.se) == (1, 0)
    assert (perfect.low, perfect.high) == pytest.approx(stats.binomtest(5, 5).proportion_ci(method="wilson"), rel=1e-3)
    mixed = classes["Forest"].users_accuracy
    assert mixed.se == pytest.approx(stats.sem([1] * 8 + [0] * 2), rel=1e-4)
    assert abs(0.8 - mixed.low) == pytest.approx(Z * np.sqrt(mixed.low * (1 - mixed.low) / 10), rel=1e-4)
    deviance = 2 * (stats.binom.logpmf(8, 10, 0.8) - stats.binom.logpmf(8, 10, mixed.high))
    assert deviance == pytest.approx(Z**2, rel=1e-4)


def test_unsure_answers_are_left_out_and_bound_the_result(estimate_from):
    result = estimate_from(SAMPLE + "1,Forest,\n1,Forest,Unsure\n")
    assert (result.unsure, result.overall_accuracy, list(result.classes)) == (
        2,
        estimate_from().overall_accuracy,
        ["Forest", "Water"],
    )
    forest = 1200500 / 1213000
    assert result.overall_bounds == pytest.approx([1 - forest * 4 / 12, 1 - forest * 2 / 12])


def test_an_unsampled_stratum_widens_the_interval(estimate_from):
    feedback = Recorder()
    found, known = (
        estimate_from(strata=STRATA + "3,1000000\n4,213000\n", feedback=feedback).overall_accuracy,
        estimate_from().overall_accuracy,
    )
    assert (found.low, found.high) == pytest.approx((known.low / 2, known.high / 2 + 0.5))
    assert feedback.warnings == ["strata_unsampled"]


def test_commas_in_round_pixel_counts_are_thousands_separators(estimate_from):
    assert estimate_from(strata='stratum,pixels\n1,"40,000"\n2,"30,000"\n') == estimate_from(
        strata="stratum,pixels\n1,40000\n2,30000\n"
    )


def test_a_reference_that_is_no_class_of_the_map_is_pointed_out(estimate_from):
    feedback = Recorder()
    estimate_from(SAMPLE + "1,Forest,Forset\n", feedback=feedback)
    assert feedback.warnings == ["reference_only"]


@pytest.mark.parametrize(
    ("sample", "strata"),
    [
        ("Audit 2026\n\n" + SAMPLE.replace(",", ";").replace("\n", "\r\n;;\n"), "\ufeff" + STRATA.upper()),
        (SAMPLE.replace("Forest\n", " FOREST\n").replace("1,", "1.0,"), STRATA + "Total,1213000\n"),
        ("Reference,Mapped,Stratum,Count\nForest,Forest,1,8\nWater,Forest,1,2\nWater,Water,2,5", STRATA),
        (SAMPLE, STRATA + "Totals:,1213000\n"),
        (SAMPLE, STRATA + "Gesamt,1213000\n"),
        (SAMPLE + "Total,15,15\n", STRATA + "합계,1213000\n"),
        (SAMPLE.replace("1,", "1.000000000000000,").replace("2,", "2.00E+00,"), STRATA),
        (SAMPLE, "value,count\n1.00000000,1200500\n2.00000000,12500\n"),
        (SAMPLE, 'stratum,pixels\n1,"1,200,500"\n2,"12,500"\n'),
        (SAMPLE, "stratum;pixels\n1;1.200.500,00\n2;12.500,00\n"),
        (SAMPLE, "stratum\tpixels\n1\t1\u202f200\u202f500\n2\t1.25E+04\n"),
    ],
)
def test_files_read_the_same_however_they_were_saved(sample, strata, estimate_from):
    assert estimate_from(sample, strata) == estimate_from()


@pytest.mark.parametrize(
    ("sample", "strata", "code"),
    [
        (SAMPLE + "3,Water,Water\n", STRATA, "stratum_unknown"),
        (SAMPLE + "2,,Water\n", STRATA, "table_blank"),
        (SAMPLE + '2,Water,"Water\n2,Water,Water\n', STRATA, "table_quote"),
        ("stratum,mapped,reference\n", STRATA, "empty_sample"),
        (SAMPLE, STRATA + "2,7\n", "stratum_twice"),
        (SAMPLE, "stratum,pixels\n1,0.9\n2,0.1\n", "stratum_overfull"),
        (SAMPLE, "stratum,pixels\n1,many\n2,5\n", "table_number"),
        (SAMPLE, "stratum,pixels\n1,1200.5\n2,12.345\n", "table_ambiguous"),
        (SAMPLE, "stratum,pixels,ground_area\n1,3600,900\n2,1080,270.125\n", "table_ambiguous"),
        ("stratum,mapped,reference,count\n1,Forest,Forest,8.000\n", STRATA, "table_ambiguous"),
    ],
)
def test_faulty_files_name_their_cause(sample, strata, code, estimate_from):
    with refused(code):
        estimate_from(sample, strata)


@pytest.mark.parametrize("header", ["mapped,reference", "In thematic map as,Is labeled as"])
def test_the_stratum_defaults_to_the_mapped_class_with_a_warning(header, estimate_from):
    feedback = Recorder()
    result = estimate_from(
        f"{header}\n10,10.000\n10.0,10\n-2.00000000,10\n-2,-2\n", "stratum,pixels\n10,900\n-2,100\n", feedback=feedback
    )
    assert (result.overall_accuracy.estimate, list(result.classes)) == (pytest.approx(0.95), ["10", "-2"])
    assert feedback.warnings == ["stratified_by_map"]


def test_dotted_and_padded_codes_stay_distinct(estimate_from):
    codes = ["1", "01", "1.1", "1.10"]
    sample = "mapped,reference\n" + "".join(f"{code},{code}\n" for code in codes) + "1.10000000,1.1\n"
    result = estimate_from(sample, "stratum,pixels\n" + "".join(f"{code},50\n" for code in codes))
    assert {name: item.points for name, item in result.classes.items()} == {"1": 1, "01": 1, "1.1": 2, "1.10": 1}


@pytest.mark.parametrize("name", ["Sum", "Total", "NA"])
def test_a_sampled_class_is_a_class_whatever_its_name(name, estimate_from):
    sample = f"stratum,mapped,reference\na,a,a\nb,b,b\n{name},{name},{name}\n{name},{name},a\n"
    result = estimate_from(sample, f"stratum,pixels\na,30\nb,20\n{name},50\n")
    assert (result.overall_accuracy.estimate, result.unsure) == (pytest.approx(0.75), 0)


def test_a_stratum_that_equals_the_sum_of_the_others_is_kept_and_doubtful_totals_are_reported(estimate_from):
    feedback = Recorder()
    assert estimate_from(strata=STRATA + "Desert,1213000\n", feedback=feedback).unsampled_share == 0.5
    assert estimate_from(strata=STRATA + "Total,2000000\n", feedback=feedback).unsampled_share == 0
    assert feedback.warnings == ["perhaps_a_total", "strata_unsampled", "total_differs"]


def test_a_sample_past_the_limit_is_refused_before_its_rows_are_parsed(estimate_from):
    with refused("sample_too_large"):
        estimate_from(SAMPLE + "1,a,b,a row with too many values\n" + "1,a,a\n" * 1_000_200)


def test_another_encoding_is_read_with_its_option(tmp_path):
    sample, strata = tmp_path / "sample.csv", tmp_path / "strata.csv"
    sample.write_text(SAMPLE.replace("Forest", "산림"), encoding="cp949")
    strata.write_text(STRATA)
    assert list(estimate(sample, strata, encoding="cp949").classes) == ["산림", "Water"]
