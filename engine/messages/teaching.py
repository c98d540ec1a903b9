"""Messages about teaching a model from samples, and about using a taught model."""

MESSAGES = {
    "not_samples": "{path} holds no samples. Give a layer of points, lines or polygons with a class field, a class "
    "raster, or a reviewed queue.",
    "which_sample_layer": "{path} has the layers {layers}. Name the one with the samples, as in "
    "'{path}|layername={example}'.",
    "no_samples": "{path} has no sample with both a geometry and a class. Add samples, or name the field with their "
    "classes with --class-field.",
    "nothing_reviewed": "{path} has no correction and no confirmed unit to learn from. Audit answers teach nothing. "
    "Review some units first.",
    "samples_off_photos": "No usable sample of {path} lies on the photos: they are outside them, or contradict each "
    "other. Check that the files are of the same place, and that each has the right CRS.",
    "samples_outside": "{path} has samples outside the photos, which are not used: {count} in all, with the feature "
    "ids {ids}. If they should count, give their photos too.",
    "samples_incomplete": "{path} has samples without a class or a geometry, which are not used: {count} in all, with "
    "the feature ids {ids}.",
    "samples_contradict": "{path} has samples that contradict each other by giving one place two classes: {count} in "
    "all, with the feature ids {ids}. The smaller sample counts there, or neither if they are equally large. Correct "
    "them if that is not meant.",
    "samples_ambiguous": "{photo} and {other} have no georeferencing, so a sample could lie on either. Add a field "
    "called photo to {path}, with the file name of each sample's photo.",
    "samples_on_nodata": "Samples where the photo has no data are not used: {count} in all.",
    "samples_on_nodata_only": "All samples of {path} lie where the photos have no data. Check that each file has the "
    "right CRS.",
    "samples_one_class": "The samples of {path} on the photos all have the class {name}. Add samples of at least one "
    "other class, such as what surrounds it.",
    "sample_classes_dropped": "{path} has samples of classes that the legend lacks, which are not used: {names}. To "
    "keep them, give a class of the legend the same name, or list the old code in its aliases.",
    "sample_codes_differ": "{path} has the code {code} for {name}, and another file of samples has it for {other}. Use "
    "the same codes in both, or name the field with the classes' names with --class-field.",
    "class_without_samples": "These classes of the legend have no samples, so the model will never map them: {names}. "
    "Add samples of them.",
    "needs_samples": "These classes need more samples, because they have few or are often confused in "
    "cross-validation: {names}. Add some in other parts of the photos.",
    "base_unsuitable": "{path} is an ONNX model or takes only one size of picture, so it cannot be built on. Leave "
    "--model out, or give its map as the samples.",
    "base_code_taken": "{path} has the code {code} for {name}, and the model to build on has it for another class. "
    "Give --legend with the classes of the new model.",
    "taught_not_trainable": "{path} was made by maptriage teach, and has no layers to train. Give it to maptriage "
    "teach as --model, with more samples.",
    "photo_not_dataset": "{path} is a photo, but a dataset is a folder of photos and labels, or a manifest. To learn "
    "from one photo and a few samples, use maptriage teach.",
    "class_not_validated": "The validation labels have no pixel of {names}, so the validation mIoU and the choice of "
    "the best epoch say nothing about these classes. Add validation tiles that have them.",
    "unlike_pixel_size": "{path} is mapped with pixels of {found} m, but {model} was taught on pixels of {taught} m, "
    "so the map may be poor. Leave --resolution out, or teach with samples on this photo.",
    "unlike_bands": "{path} has {found} bands, but {model} was taught on photos with {taught}. If it is another kind "
    "of photo, the map may be poor. Check --bands, or teach with samples on this photo.",
    "unlike_colours": "The colours of {path} are unlike those of the photos that {model} was taught on, so the map "
    "may be poor and its risk too low. Add samples on this photo with maptriage teach, and give the model as --model.",
}
