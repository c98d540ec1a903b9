"""Fixtures that keep the algorithms' tests quick. The tests of the dock start the engine as users do."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def warm_python(engine_python, module):
    """The path of a program that acts as the engine's Python, but imports torch only once for all jobs."""
    script = str(Path(__file__).with_name("warm_python.py"))
    environment = module("engine.runtime.interpreter").child_environment(os.environ)
    # The path of a socket must be short, which pytest's own folders are not.
    with tempfile.TemporaryDirectory() as folder:
        address, program = f"{folder}/socket", Path(folder, "python")
        program.write_text(f'#!/bin/sh\nexec {shlex.join([engine_python, "-IS", script, "run", address])} "$@"\n')
        program.chmod(0o700)
        command = [engine_python, "-I", "-u", "-X", "utf8", script, "serve", address]
        with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
            server.stdout.readline()
            yield str(program)
            server.kill()


@pytest.fixture(scope="module")
def warm_engine(plugin, warm_python):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MAPTRIAGE_PYTHON", warm_python)
        yield
