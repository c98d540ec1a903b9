"""Messages about the classes and samples that are made in the dock."""

MESSAGES = {
    "not_dock_samples": "{path} is not a file of samples from the Teach page, or is damaged ({cause}). It is left as "
    "it is. Choose another file or folder.",
    "samples_changed_elsewhere": "{path} was changed by another program or another QGIS. That version is kept as "
    "{copy}, and yours is saved in its place.",
    "class_name_empty": "A class needs a name.",
    "class_name_taken": "There is a class called {name} already. Choose another name.",
    "class_code_taken": "The class {name} has the code {value} already. Choose another code.",
    "too_many_classes": "A legend holds at most {limit} classes. Remove some first.",
    "teach_unplaced_photos": "{path} has no georeferencing, so a click cannot say which of the photos it is on. Teach "
    "on one such photo at a time.",
    "teach_two_classes": "A map needs samples of at least two classes, or of one class if you build on a model. "
    "Click on more classes in the photo.",
}
