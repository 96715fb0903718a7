"""Every method on the kit shows and the film, beside the papers' figures: the table of docs/methods.md.

usage: python benchmarks/accuracy.py FOLDS [--data FOLDER] [--write] [key=value ...]

FOLDS is the `folds=` of `facenamer fit`, since the dialogue weights that ship have seen these shows. Keys such as
`cache=` and `embedder=` go to every run. `--write` puts the table into docs/methods.md.
"""

import argparse
import logging
import re
import sys
from pathlib import Path

from facenamer.cli.arguments import settings_from, split_arguments
from facenamer.episode import Hints, Show
from facenamer.evaluation import evaluate
from facenamer.labels import read_labels
from facenamer.naming import name_show
from facenamer.pipeline import load_show
from facenamer.run import Run
from facenamer.support.files import write_text

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs/methods.md"
INPUTS = {
    "bbt": ("kit/bbt", "kit/truth/bbt.names.csv"),
    "buffy": ("kit/buffy", "kit/truth/buffy.names.csv"),
    "got": ("kit/got", "kit/truth/got.names.csv"),
    "film": ("film/tears_of_steel", "film/truth/tears_of_steel.sightings.csv"),
}
IN_THE_PAPERS = ("bbt", "buffy")
AS_IN_THE_PAPER = "mention_rules=published mil_tune_on=first mil_prior=false mil_unknown_below=null"
MIL_TABLE_4 = {  # with VGG descriptors: The Big Bang Theory, Buffy
    "nsk": ("0.674", "0.498"),
    "smil": ("0.566", "0.469"),
    "stmil": ("0.546", "0.206"),
    "misvm": ("0.545", "0.239"),
    "sisl": ("0.614", "0.276"),
    "one_vs_all": ("0.479", "0.350"),
}
# The keys, `transcripts=`, and the papers' figures on the two shows.
ROWS = [
    ("method=dialogue", "ignore", "", ""),
    *((f"method=mil loss={loss}", "ignore", "", "") for loss in MIL_TABLE_4),
    ("method=mil bagging=shot", "ignore", "", ""),
    *((f"method=mil loss={loss} {AS_IN_THE_PAPER}", "ignore", *paper) for loss, paper in MIL_TABLE_4.items()),
    (f"method=mil bagging=shot {AS_IN_THE_PAPER}", "ignore", "0.408 (VF²)", "0.334 (VF²)"),
    ("method=mil min_confidence=0.7", "ignore", "", ""),
    ("method=dialogue", "use", "", ""),
    ("method=em likelihood=naive_bayes", "use", "", "0.75, 0.78"),
    ("method=em likelihood=joint", "use", "", ""),
    ("method=em likelihood=pictured_named", "use", "", ""),
    ("method=em min_confidence=0.7", "use", "", ""),
    ("method=exemplar", "use", "0.791 (VF²)", "0.805 (VF²)"),
    ("method=exemplar exemplar_classifier=nearest", "use", "", "0.682, 0.692"),
]
HEADER = (
    "| Keys | Transcript | bbt: accuracy / paper_accuracy | Papers | buffy: accuracy / paper_accuracy | Papers "
    "| got: named_precision / named_recall | film: the same |\n|---|---|---|---|---|---|---|---|"
)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folds", type=Path)
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared/data")
    parser.add_argument("--write", action="store_true")
    parser.add_argument("keys", nargs="*")
    options = parser.parse_intermixed_args()
    logging.getLogger("facenamer.evaluation").setLevel(logging.ERROR)  # only a transcript gives some true names
    shows: dict[tuple[str, ...], Show] = {}

    def cell(name: str, keys: str, transcripts: str) -> str:
        path, truth = (options.data / part for part in INPUTS[name])
        arguments = [*options.keys, *keys.split(), f"transcripts={transcripts}", f"input={path}"]
        arguments.append(f"dialogue_weights={options.folds / f'without-{path.name}.json'}")
        if "mil_tune_on" in keys and name not in IN_THE_PAPERS:
            return ""
        if "method=dialogue" not in keys and "min_confidence" not in keys:
            arguments.append("min_confidence=0")
        settings = settings_from(split_arguments(arguments)[1])
        if (reading := (name, transcripts, settings.mention_rules)) not in shows:
            shows[reading] = load_show(path, settings)
        show = shows[reading]
        naming = name_show(show, settings, Hints(truth=read_labels(truth, show) if settings.mil_tune_on else {}))
        figures = evaluate(Run(path, settings, show, naming), truth).figures
        shown = ("accuracy", "paper_accuracy") if name in IN_THE_PAPERS else ("named_precision", "named_recall")
        return " / ".join(f"{figures[figure]:.3f}" for figure in shown)

    lines = [HEADER]
    print(HEADER)
    for keys, transcripts, paper_bbt, paper_buffy in ROWS:
        bbt, buffy, got, film = (cell(name, keys, transcripts) for name in INPUTS)
        title = f"`{keys}`".replace(f" {AS_IN_THE_PAPER}`", "`, as in the paper")
        cells = (title, "yes" if transcripts == "use" else "no", bbt, paper_bbt, buffy, paper_buffy, got, film)
        lines.append(f"| {' | '.join(cells)} |")
        print(lines[-1], flush=True)
    if options.write:
        write_text(PAGE, re.sub(r"(?m)^\| Keys .*\n(\|.*\n)*", "\n".join(lines) + "\n", PAGE.read_text("utf-8")))
    return 0


if __name__ == "__main__":
    sys.exit(main())
