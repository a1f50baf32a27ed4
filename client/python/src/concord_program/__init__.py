"""The `concord` program that a wheel holds. It is apart from the package concord so that the command starts without NumPy."""

import os
import signal
import sys

PATH = os.path.join(os.path.dirname(os.path.abspath(__file__)), "concord.exe" if os.name == "nt" else "concord")


def main() -> None:
    """Become the program. Windows cannot, so there this waits for it, and leaves Ctrl-C to it."""
    if os.name != "nt":
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the program would inherit that
        os.execv(PATH, ["concord", *sys.argv[1:]])
    import subprocess

    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call([PATH, *sys.argv[1:]]))
