"""The ``estimate`` job, which estimates accuracy and class areas from a stratified sample in CSV files."""

from __future__ import annotations

from typing import Any

from ..auditing.accuracy import Accuracy, assess_accuracy
from ..auditing.sample_tables import read_sample
from ..files.paths import AnyPath, absolute
from ..options import TextOptions
from ..progress import Feedback, Progress
from .signatures import takes_options


@takes_options(TextOptions)
def estimate(sample: AnyPath, strata: AnyPath, *, feedback: Feedback | None = None, **options: Any) -> Accuracy:
    """Estimate a map's accuracy and class areas from a stratified random sample in two CSV files.

    The sample can come from any tool, and its strata need not be the map's classes. Names are compared without regard
    to letter case, and rows of totals are ignored. No file is written.

    Args:
        sample: A CSV file with a row for each point, and the columns ``mapped``, ``reference`` and ``stratum``. Without
            the last, the strata are the mapped classes. A reference that is empty, or is a word such as
            ``unsure`` or ``NA``, is an unsure answer. With the optional column ``count``, a row stands for that many
            points.
        strata: A CSV file with a row for each stratum, and the columns ``stratum`` and ``pixels``. The optional column
            ``ground_area`` gives each stratum's area in any unit.
        feedback: Receives warnings about strata without a sure answer, and about classes that occur only as references.

    Returns:
        The overall and per-class estimates with their confidence intervals. Areas are in the unit of ``ground_area``,
            or else in pixels.

    Raises:
        MapTriageError: A file cannot be read or has a faulty row, the two files do not match, or the sample is too
            large or has no sure answer.
    """
    settings, progress = TextOptions(**options), Progress.of(feedback)
    table = read_sample(absolute(sample), absolute(strata), settings.encoding, progress)
    accuracy = assess_accuracy(table.design, table.mapped, table.reference, table.names, None)
    progress.finish()
    return accuracy
