"""Messages about the sample and strata of ``estimate``."""

MESSAGES = {
    "stratified_by_map": "{path} gives no stratum, so each point's mapped class is taken as its stratum. If the sample "
    "was drawn in other strata, add a column called stratum.",
    "total_differs": "{path}, line {line}: '{value}' is left out as a total, but it is not the sum of the other rows. "
    "If it is a stratum, rename it. Otherwise check that no stratum is missing.",
    "perhaps_a_total": "{path}, line {line}: '{value}' is counted as a stratum, although it has no point and equals "
    "the sum of the other rows. If it is a total, remove that row.",
}
