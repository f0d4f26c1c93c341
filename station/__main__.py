"""`python -m station` is the `dicestation` command."""

import sys

from station.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
