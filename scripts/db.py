# Part of lstack, which replaces this file at each install.
"""The door for hooks and the CLI. It stays this short because Python never caches a main script."""

import os
import sys

# Last, so that a script of the user's in this folder cannot hide a standard module.
sys.path.append(os.path.dirname(os.path.abspath(__file__)))

from lstack.__main__ import main

sys.exit(main())
