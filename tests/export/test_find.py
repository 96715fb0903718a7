import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facenamer.appearances import find_together
from facenamer.appearances.spans import join_spans
from facenamer.cli import main
from facenamer.errors import InputError
from tests.synthetic import write_show


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(1, 6)), max_size=8))
def test_joined_spans_cover_what_the_spans_cover(spans):
    start, length = np.array(spans, float).reshape(-1, 2).T
    starts, ends, stretch = join_spans(start, start + length)
    grid = np.arange(40)[:, None] + 0.5
    np.testing.assert_array_equal(
        ((starts < grid) & (grid < ends)).sum(1), ((start < grid) & (grid < start + length)).any(1)
    )
    assert (starts[1:] > ends[:-1]).all()
    assert ((starts[stretch] <= start) & (start + length <= ends[stretch])).all()


def test_people_are_together_only_while_all_are_seen(run):
    assert find_together(run, ["<SCRIPT>", "=1+1"]) == [("Season 1/a b", 0.4, 1.0)]
    assert find_together(run, ["<script>"]) == [("Season 1/a b", 0.0, 1.0)]
    assert find_together(run, ["<script>", "../x"]) == []
    assert find_together(run, ["zoe", "../x"]) == [("Season 1/a b", 1.4, 1.8)]
    with pytest.raises(InputError, match="Nobody is not in this run; its names are <script>"):
        find_together(run, ["Nobody"])


def test_the_commands_open_a_run_by_its_input(tmp_path, capsys):
    show = str(write_show(tmp_path, episodes=1)[0])
    for command in (["name", show], ["find", show, "alba"], ["export", show, "format=json,vtt"]):
        assert main.run(command) == 0
    printed = capsys.readouterr().out
    assert all(part in printed for part in ("in all", "names.json", "s01e01.vtt"))
    assert main.run(["export", show, "format=xml"]) == 1
    assert "choose from json" in capsys.readouterr().err
