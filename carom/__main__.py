"""`python -m carom` is the `carom` command."""

import sys

from .cli import main

if __name__ == "__main__":
    sys.exit(main())
