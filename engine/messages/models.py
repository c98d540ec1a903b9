"""Messages about models."""

MESSAGES = {
    "not_a_model": "{path} is not a model folder: it lacks {file}. Give a folder made by maptriage train.",
    "bad_card": "{path} is not a valid model card ({cause}). Restore it, or train the model again.",
    "bad_weights": "{path} is damaged or does not fit its card ({cause}). Copy the whole model folder again.",
    "bad_architecture": "{architecture} cannot be built on '{backbone}' ({cause}). Check the backbone, the encoder "
    "depth and the decoder channels.",
    "backbone_download": "The pretrained weights of '{backbone}' could not be fetched ({cause}). Check the "
    "connection, choose another --backbone, or train with --no-pretrained.",
    "uncalibrated": "The model {path} is not calibrated, so risk and expected errors may be too high or too low. "
    "Run maptriage calibrate.",
}
