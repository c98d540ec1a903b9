import numpy as np
import pytest
from sklearn.metrics import jaccard_score

from maptriage.engine.metrics import classification


def test_miou_agrees_with_scikit_learn():
    reference, predicted = np.random.default_rng(0).integers(0, 4, (2, 500))
    assert classification.miou(classification.confusion_matrix(reference, predicted, 6)) == pytest.approx(
        jaccard_score(reference, predicted, average="macro")
    )


def test_absent_classes_do_not_count():
    """The third class is only mapped, and the fourth is nowhere."""
    matrix = np.array([[6, 2, 0, 0], [0, 3, 1, 0], [0, 0, 0, 0], [0, 0, 0, 0]])
    assert classification.miou(matrix) == pytest.approx((6 / 8 + 3 / 6 + 0) / 3)
    assert classification.miou_present(matrix) == pytest.approx((6 / 8 + 3 / 6) / 2)
    assert classification.overall(matrix, 0)["miou_gt_fg"] == pytest.approx((3 / 4 + 0) / 2)
