"""python -m bayou SCRIPT [ARGUMENT...]

Runs a script that was written for PySpark and Delta, with its imports untouched.
"""

import os
import runpy
import sys

from bayou import _aliases


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1] in ("-h", "--help"):
        print(__doc__)
        sys.exit(2 if len(sys.argv) < 2 else 0)
    script = sys.argv[1]
    if not os.path.exists(script):
        sys.exit(f"error: there is no script {script!r}")

    del sys.argv[0]
    sys.path[0] = os.path.dirname(os.path.abspath(script))
    _aliases.install()
    runpy.run_path(script, run_name="__main__")


if __name__ == "__main__":
    main()
