"""Messages about devices and inference."""

MESSAGES = {
    "no_cuda": "CUDA was asked for, but torch finds no usable GPU. Use --device cpu. maptriage doctor says why.",
    "cuda_fault": "CUDA was asked for, but the GPU cannot be used ({cause}). Set --device to cpu. maptriage doctor "
    "says why.",
    "cuda_fallback": "The GPU cannot be used ({cause}), so the CPU does the work. maptriage doctor says why.",
    "int8_unused": "int8 is not used, and the network runs in {precision}. It serves for mapping with the starter "
    "model, a taught model, or a U-Net on a ResNet.",
    "int8_differs": "In the middle of {path}, int8 changes the class of {share} of the pixels. It does not suit this "
    "model or photo, so leave --precision out.",
    "int8_on_cuda": "int8 runs only on the CPU. Leave out --precision or --device.",
    "out_of_memory": "There is not enough memory. Lower --batch-size, or the size of the window or crop.",
    "measure_needs_passes": "The measure {measure} needs MC passes. Raise --passes, or leave the measure out.",
    "no_mc_passes": "{path} is a closed graph with no place for dropout, so mc_msp, mc_entropy, bald and std are "
    "missing. For those, import the model as its own library saved it.",
    "ensemble_too_large": "More than {limit} models were given. Average fewer.",
    "ensemble_legends": "{path} has other class codes or names than {other}, so they cannot be averaged. Give models "
    "with one legend.",
    "ensemble_inputs": "The cards of {path} and {other} differ in {field}, so they cannot be averaged. Give models "
    "that take the same input.",
    "no_background": "The legend of {path} has no background class for --background-threshold to assign. Leave the "
    "option out.",
}
