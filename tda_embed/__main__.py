"""`python -m tda_embed` is the command `tda-embed`."""

import sys

from tda_embed.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
