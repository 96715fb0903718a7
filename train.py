"""python train.py input=PATH [key=value ...]: the same job as `facenamer name`; -m sweeps."""

import sys

from facenamer.cli.main import main

if __name__ == "__main__":
    main(["name", *sys.argv[1:]])
