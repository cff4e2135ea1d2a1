"""A wheel's `blitray` command. It lies beside the package, so that it need not import that."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    # Python ignores these, and the program would inherit that.
    for each in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(each, signal.SIG_DFL)
    os.execv(Path(__file__).with_name("blitray") / "blitray", sys.argv)
