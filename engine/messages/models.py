"""Messages about models."""

MESSAGES = {
    "not_a_model": "{path} is not a model folder: it lacks {file}. Give a folder made by maptriage train, "
    "maptriage import-model or save_pretrained.",
    "bad_card": "{path} is not a valid model card ({cause}). Restore it, or train the model again.",
    "bad_weights": "{path} is damaged or does not fit its card ({cause}). Copy the whole model folder again.",
    "bad_architecture": "{architecture} cannot be built on '{backbone}' ({cause}). Check the backbone, the encoder "
    "depth and the decoder channels.",
    "backbone_download": "The pretrained weights of '{backbone}' could not be fetched ({cause}). Check the "
    "connection, choose another --backbone, or train with --no-pretrained.",
    "uncalibrated": "The model {path} is not calibrated, so risk and expected errors may be too high or too low. "
    "Run maptriage calibrate.",
    "bad_json": "{path} is not valid JSON ({cause}). Correct it, or copy it again.",
    "legend_mappings": "{path} is not a class_mappings.json. It needs a dn_map with the code of each class index from "
    "0, and may have a color_map for the same indices. Correct it, or give a legend CSV.",
    "legend_mapping_value": "{path} has the value '{value}'. Write codes as whole numbers from 0 to 65534, and colours "
    "as three whole numbers from 0 to 255.",
    "hub_revision": "{name} is no file or folder, and no hub id with one revision. Check the path, or write it like "
    "{example}.",
    "hub_download": "{name} could not be fetched from the hub ({cause}). Check the id, the revision and the "
    "connection. A private model needs HF_TOKEN.",
    "already_imported": "{path} is a MapTriage model already. Give it to --model as it is.",
    "import_unsupported": "{path} cannot be imported ({cause}). Give a segmentation model from save_pretrained, a "
    "state dict of one of the paper's networks, or a Deepness ONNX file.",
    "import_code": "{path} holds more than tensors ({name}), and loading it could run code. Where you trust it, load "
    "it yourself and save only the model's state_dict().",
    "import_misfit": "The weights in {path} do not fit the {architecture} that it describes ({cause}). Save the whole "
    "model again, best with save_pretrained.",
    "import_legend": "{path} has {count} classes, and {model} has {needed}. Give the legend that it was trained with.",
    "onnx_failed": "{path} cannot be run ({cause}). Export it again, with standard operators and one output of class "
    "probabilities for the input or its centre.",
    "onnx_sealed": "{path} is an ONNX model, whose layers cannot be changed, so --{option} does not apply. Use the "
    "PyTorch model that it was exported from.",
    "init_window": "{path} takes only pictures of {side} pixels. Train it with --crop-size {side}.",
    "no_head_dropout": "{path} shows no dropout before its last layer in training. The MC passes add it at the rate "
    "{rate}, so their spread, as in bald and std, says less than for a model trained with it.",
    "normalisation_assumed": "{path} does not state how its input was normalised. For pixels from 0 to 1, the mean "
    "{mean} and the deviation {std} are assumed. If training used others, correct them in the imported card.json.",
    "classes_unnamed": "{path} does not name its classes, so they are numbered from 0. To name them, run maptriage "
    "import-model with --legend.",
    "threshold_ignored": "The seg_thresh of {path} is '{value}', which is not between 0 and 1, so the likeliest "
    "class is taken. Correct the model's metadata.",
    "scores_rescaled": "The outputs of {path} are not probabilities that sum to 1, so they are made into such. The "
    "likeliest class stays the same. Run maptriage calibrate before you rely on risk.",
}
