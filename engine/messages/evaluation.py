"""Messages about evaluation."""

MESSAGES = {
    "too_many_models": "There are more than {limit} models, variants and folders of predictions. Evaluate them in "
    "groups.",
    "flips_need_model": "--flips needs a model, since stored predictions cannot be made again. Add a --model.",
    "ensemble_needs_models": "--ensemble needs two models or more. Give --model for each.",
    "too_many_sheets": "{path} has more than {limit} sheets to score. Group its tiles with --sheet-pattern, "
    "--sheet-grid or a manifest.",
    "legend_differs": "{path} has the class codes {found}, and the evaluation has {wanted}. Evaluate it on its own.",
    "no_prediction": "{path} has no prediction for {tile}. Add {name}_probabilities.tif, as segment --probabilities "
    "writes it.",
    "probability_bands": "{path} has {count} band(s) for {classes} classes. Give one band of probabilities for each "
    "class of the legend.",
    "not_probabilities": "{path} has negative values. Give probabilities, not logits, and name any fill value with "
    "--nodata.",
    "uneven_sums": "The bands of {path} sum to anything from {least} to {most}. Give probabilities, not a picture.",
    "band_order": "{path} has the bands {found}, and the legend has {wanted}. Name the bands after the classes.",
    "measure_range": "{path} has a {measure} outside 0 to {limit}. Scale it, or give it the probabilities' nodata.",
    "class_differs": "The code {value} is {name} in {path}, and {other} in the dataset's legend. Check that the model "
    "fits these labels.",
    "unmapped_labels": "{path} has no prediction for {share} of the labelled pixels, and its figures leave those out. "
    "Check the nodata of the photos and predictions.",
    "mixed_predictions": "{path} is from another model than the other rasters in {folder}. Give each model a folder.",
    "no_temperature": "{path} has no temperature, and lacks a validation partition, or a prediction for one of its "
    "tiles, to fit one on. The calibrated figures are left empty.",
    "measure_replaced": "{path} gives no {measure}, so the paper's review analyses rank by {other}.",
    "unequal_coverage": "The models do not cover the same pixels, so their figures are not strictly comparable. Check "
    "the nodata of the predictions.",
}
