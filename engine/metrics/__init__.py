"""Classification, calibration and error-detection metrics, as functions of arrays."""
