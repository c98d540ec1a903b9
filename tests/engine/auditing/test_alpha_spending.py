import numpy as np
import pytest
from scipy import stats

from maptriage.engine.auditing.alpha_spending import ALPHA, alpha_spent, critical_value, look_multiple


@pytest.mark.parametrize("looks", [1, 2, 5])
def test_the_critical_values_spend_what_is_stated(looks):
    sizes = np.array([look_multiple(look) for look in range(1, looks + 1)])
    correlations = np.sqrt(np.minimum.outer(sizes, sizes) / np.maximum.outer(sizes, sizes))
    bounds = [critical_value(look) for look in range(1, looks + 1)]
    passes = 1 - stats.multivariate_normal(cov=correlations, seed=0).cdf(bounds)
    assert passes == pytest.approx(alpha_spent(looks), abs=1e-4)


def test_the_looks_never_run_out():
    assert [look_multiple(look) for look in range(1, 8)] == [1, 1.5, 2, 3, 4, 6, 8]
    assert alpha_spent(10**6) < ALPHA
    assert critical_value(24) < 4
