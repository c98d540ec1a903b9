"""What tests need in order to run on both Linux and Windows. It imports only the standard library and pytest."""

import ctypes
import errno
import os
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

WINDOWS = sys.platform == "win32"
_CAP_DAC_OVERRIDE = 1 << 1


def not_on_windows(reason):
    return pytest.mark.skipif(WINDOWS, reason=reason)


def python_program(folder, source):
    """Write a program that runs ``source`` in this Python, whatever its arguments, and return its path."""
    script = folder / "program.py"
    # The launcher drops PYTHONPATH, by which the Python under Wine finds the package.
    paths = list(filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep)))
    script.write_text(f"import sys; sys.path += {paths!r}\n{source}", encoding="utf-8")
    program = folder / ("python.cmd" if WINDOWS else "python")
    program.write_text(("@" if WINDOWS else "#!/bin/sh\nexec ") + f'"{sys.executable}" "{script}"\n')
    program.chmod(0o700)
    return program


@contextmanager
def read_only(folder):
    """Take away this thread's right to create anything in a folder, even if the user is root."""
    if WINDOWS:
        _set_access_list(folder, "D:P(A;;GRGX;;;WD)")
        try:
            yield
        finally:
            _set_access_list(folder, "D:P(A;OICI;GA;;;WD)")
        return
    mode = folder.stat().st_mode
    folder.chmod(0o555)
    try:
        with ExitStack() as stack:
            if os.geteuid() == 0:
                stack.enter_context(_bound_by_permissions())
            yield
    finally:
        folder.chmod(mode)


def _set_access_list(path, text):
    security, descriptor = ctypes.windll.advapi32, ctypes.c_void_p()
    assert security.ConvertStringSecurityDescriptorToSecurityDescriptorW(text, 1, ctypes.byref(descriptor), None)
    assert security.SetFileSecurityW(str(path), 4, descriptor)


@contextmanager
def _bound_by_permissions():
    """Switch off the Linux capability by which root writes anywhere."""
    system, header, sets = ctypes.CDLL(None), (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    assert system.capget(header, sets) == 0
    effective = sets[0]
    sets[0] &= ~_CAP_DAC_OVERRIDE
    assert system.capset(header, sets) == 0
    try:
        yield
    finally:
        sets[0] = effective
        system.capset(header, sets)


@contextmanager
def held_open(path):
    """Keep a file open, as QGIS does. Elsewhere than on Windows, Python is made to refuse what Windows would."""

    def refusing(function):
        def refuse(*arguments, **keywords):
            if path in map(Path, arguments):
                raise PermissionError(errno.EACCES, "The file is being used by another process", str(path))
            return function(*arguments, **keywords)

        return refuse

    with path.open("rb"), pytest.MonkeyPatch.context() as patch:
        for name in () if WINDOWS else ("rename", "replace", "unlink", "remove"):
            patch.setattr(os, name, refusing(getattr(os, name)))
        yield
