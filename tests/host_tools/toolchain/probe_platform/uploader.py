"""Like J-Link Commander, it exits with 0 after a failure unless it is told otherwise."""

import os
import sys

print("Arguments:", sys.argv[1:])
if "NO_TARGET" in os.environ:
    print("Cannot connect to target.")
    print("A line of advice.\n" * 15)
    sys.exit(1 if "-ExitOnError" in sys.argv else 0)
