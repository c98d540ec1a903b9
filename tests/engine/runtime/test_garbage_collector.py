import subprocess
import sys

SCRIPT = """
import atexit, gc, weakref
from maptriage.engine.runtime.garbage_collector import collector_paused, skip_final_collection

class Cycle:
    def __init__(self):
        self.own = self

with collector_paused():
    import wave
    with collector_paused():
        garbage = weakref.ref(Cycle())
    assert not gc.isenabled()
assert gc.isenabled() and gc.get_freeze_count() < 1000
gc.collect()
assert garbage() is None

gc.freeze()
try:
    with collector_paused():
        import colorsys, no_such_module
except ImportError:
    assert gc.isenabled() and gc.get_freeze_count() > 1000

atexit.register(print, "handler ran")
skip_final_collection()
"""


def test_the_collector_is_left_as_it_was_and_exit_handlers_run():
    assert subprocess.check_output([sys.executable, "-c", SCRIPT], text=True) == "handler ran\n"
