"""python evaluate.py run=DIR truth=FILE: score a run, or rank a sweep."""

import sys

from facenamer.cli.main import main

if __name__ == "__main__":
    main(["evaluate", *sys.argv[1:]])
