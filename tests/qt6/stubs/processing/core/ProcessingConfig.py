from inert import inert_classes

__getattr__ = inert_classes(globals())
