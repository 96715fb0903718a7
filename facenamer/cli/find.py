"""Print the stretches of time in which all the people named are on screen together."""

from facenamer.cli.console import clock, print_table, printable
from facenamer.errors import InputError


def run(arguments: list[str]) -> int:
    from facenamer.appearances import find_together
    from facenamer.pipeline import open_run

    if len(arguments) < 2:
        raise InputError("give a run's folder and at least one name")
    folder, *names = arguments
    found = find_together(open_run(folder), names)
    people = printable(" and ".join(names))
    if found:
        rows = [(episode, clock(start_s), clock(end_s), f"{end_s - start_s:.1f}") for episode, start_s, end_s in found]
        print_table(("Episode", "From", "To", "Seconds"), rows)
        print(f"\n{people}: {clock(sum(each.end_s - each.start_s for each in found))} in all")
    else:
        print(f"{people}: never on screen{' together' * (len(names) > 1)}")
    return 0
