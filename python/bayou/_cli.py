"""The `bayou` command that pip installs. It becomes the real program, which is in the package."""

import os
import sys


def main() -> None:
    os.execv(os.path.join(os.path.dirname(__file__), "bin", "bayou"), sys.argv)
