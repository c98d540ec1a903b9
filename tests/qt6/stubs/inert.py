"""Stand-ins for the names of QGIS that have nothing to do with Qt."""


class _InertType(type):
    def __getattr__(cls, name):
        if name.startswith("__"):
            raise AttributeError(name)
        return Inert()


class Inert(metaclass=_InertType):
    """Takes any call, has any attribute, and is empty."""

    def __init__(self, *arguments, **options):
        pass

    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        return Inert()

    def __call__(self, *arguments, **options):
        return Inert()

    def __bool__(self):
        return False

    def __iter__(self):
        return iter(())

    def __or__(self, other):
        return self

    __and__ = __or__


def inert_classes(module):
    """Return a module's ``__getattr__`` that makes an inert class for each missing name."""

    def make(name):
        if name.startswith("__"):
            raise AttributeError(name)
        return module.setdefault(name, _InertType(name, (Inert,), {}))

    return make
