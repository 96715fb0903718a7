import csv
import io
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facenamer.errors import InputError
from facenamer.inputs.hints import read_user_files
from facenamer.labels.corrections import LabelFiles, is_corrections_file
from facenamer.labels.corrections.ledger import read_ledger, save_change, undo_change
from facenamer.labels.corrections.places import line_place
from facenamer.labels.corrections.verdicts import Verdict
from facenamer.pipeline import load_show
from facenamer.script import Line, Script
from facenamer.settings import Settings
from tests.review.helpers import save
from tests.synthetic import write_show

NAMES = {3: "<script>", 5: "=1+1", 8: "../x", 13: "'=quoted", 21: 'say "hi"; ok', 34: "Alba", 90: "Zoë O'Brien, Jr."}


@pytest.fixture(scope="module")
def show(tmp_path_factory):
    return load_show(write_show(tmp_path_factory.mktemp("corrections"), scenes=6)[0])


def read_corrections(path, show):
    return read_user_files(LabelFiles(path.parent / "run", path), show, Settings()).verdicts.as_hints()


@pytest.fixture
def path(tmp_path, show):
    path = tmp_path / "corrections.csv"
    save(path, show, {3: Verdict("Overruled")})
    undo_change(path, save(path, show, {4: Verdict("Undone")}))
    for row, name in NAMES.items():
        save(path, show, {row: Verdict(name)})
    return path


def rows_of(path):
    return list(csv.reader(io.StringIO(path.read_text("utf-8-sig"))))


def with_episodes(show, change):
    return replace(show, episodes=tuple(map(change, show.episodes)))


def test_names_come_back_as_typed_and_none_is_a_formula(path, show):
    assert read_corrections(path, show).labels == NAMES
    assert not [cell for row in rows_of(path) for cell in row if cell.startswith(("=", "+", "@", "-"))]


@settings(max_examples=20)
@given(
    st.lists(
        st.none()
        | st.dictionaries(
            st.integers(0, 5),
            st.builds(Verdict, st.sampled_from(["", "A", "B"]), st.sampled_from(["", "g"])),
            min_size=1,
        ),
        max_size=6,
    )
)
def test_the_file_says_what_a_stack_of_changes_says(tmp_path_factory, show, steps):
    path, stack = tmp_path_factory.mktemp("stack") / "c.csv", []
    for verdicts in steps:
        if verdicts:
            stack.append((save(path, show, verdicts), verdicts))
        elif stack:
            undo_change(path, stack.pop()[0])
    expected = {row: verdict for _, verdicts in stack for row, verdict in verdicts.items()}
    ledger = read_ledger(path, show)
    assert ledger.verdicts.tracks == {row: verdict for row, verdict in expected.items() if verdict != Verdict()}
    assert ledger.changes == [change for change, _ in stack]


def test_corrections_follow_the_face_through_a_new_extraction(path, show):
    def extracted_again(episode):
        """The first track is not found, and the others' boxes and times differ a little."""
        faces, tracks = episode.footage.faces, episode.footage.tracks
        kept = np.flatnonzero(faces.track > 0)[::2]
        faces = replace(faces, **{key: value[kept] for key, value in vars(faces).items() if value is not None})
        faces = replace(faces, track=faces.track - 1, time_s=faces.time_s + 0.03, box=faces.box + 6)
        tracks = replace(tracks, **{key: value[1:] for key, value in vars(tracks).items() if value is not None})
        return replace(episode, footage=replace(episode.footage, faces=faces, tracks=tracks))

    save(path, show, {0: Verdict("Lost")})
    again = with_episodes(show, extracted_again)
    moved = {row - 1 - int(show.track_episode[row]): name for row, name in NAMES.items()}
    assert read_corrections(path, again).labels == moved
    assert read_ledger(path, again).unmatched == 1
    save(path, again, {0: Verdict("New")})
    assert read_corrections(path, show).labels == {**NAMES, 0: "Lost", 1: "New"}


def test_renamed_episodes_are_known_by_their_content(path, show):
    first, second = (episode.id for episode in show.episodes)
    swapped = with_episodes(show, lambda episode: replace(episode, id=second if episode.id == first else first))
    assert read_corrections(path, swapped).labels == NAMES


def test_a_larger_copy_of_the_video_keeps_them(tmp_path, show):
    def doubled(episode):
        faces, source = episode.footage.faces, episode.footage.source
        source = replace(source, width=source.width * 2, height=source.height * 2, checksum="other")
        return replace(
            episode, footage=replace(episode.footage, faces=replace(faces, box=faces.box * 2), source=source)
        )

    filmed = with_episodes(show, lambda episode: replace(episode, video=Path("a.mp4")))
    save(tmp_path / "c.csv", filmed, {row: Verdict(name) for row, name in NAMES.items()})
    assert read_corrections(tmp_path / "c.csv", with_episodes(filmed, doubled)).labels == NAMES


def test_a_last_line_torn_at_any_byte_costs_only_itself(path, show):
    whole = path.read_bytes()
    earlier = {row: name for row, name in NAMES.items() if row != 90}
    for length in range(whole.rindex(b"\n", 0, -1), len(whole)):
        path.write_bytes(whole[:length])
        assert read_corrections(path, show).labels in (earlier, NAMES)
    path.write_bytes(whole[: whole.index("ë".encode()) + 1])
    save(path, show, {1: Verdict("Émile")})
    assert read_corrections(path, show).labels == {**earlier, 1: "Émile"}


@pytest.mark.parametrize(("delimiter", "encoding"), [(";", "utf-8-sig"), ("\t", "utf-16"), (",", "utf-8")])
def test_a_spreadsheet_may_sort_it_add_notes_and_save_it_its_own_way(path, show, delimiter, encoding):
    header, *rows = rows_of(path)
    for row in rows:
        row[7] = row[7].replace(".", ",")
    with path.open("w", encoding=encoding, newline="") as file:
        table = [["Note", *map(str.upper, header)], [], *(["my note", *row] for row in reversed(rows))]
        csv.writer(file, delimiter=delimiter).writerows([["Season 1"], *table])
    assert is_corrections_file(path)
    assert read_corrections(path, show).labels == NAMES
    save(path, show, {1: Verdict("Émile")})
    assert read_corrections(path, show).labels == {**NAMES, 1: "Émile"}
    assert path.read_text("utf-8-sig").count("my note") == len(rows)


def test_a_spreadsheet_may_take_each_line_for_one_cell(path, show):
    lines = path.read_text("utf-8-sig").splitlines()
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows([line] for line in lines)
    assert read_corrections(path, show).labels == NAMES


def test_a_damaged_row_is_named_and_kept(path, show, caplog):
    header, rest = path.read_text("utf-8-sig").split("\n", 1)
    path.write_text(f'{header}\n,name,"Stray quote,,,,s01e01,soon\n{rest}', "utf-8")
    assert read_corrections(path, show).labels == NAMES
    assert "line 2" in caplog.text
    save(path, show, {1: Verdict("A")})
    assert "Stray quote" in path.read_text("utf-8-sig")


def test_writers_at_once_lose_nothing(tmp_path, show):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda row: save(tmp_path / "c.csv", show, {row: Verdict(f"N{row}")}), range(24)))
    assert read_corrections(tmp_path / "c.csv", show).labels == {row: f"N{row}" for row in range(24)}


def test_a_change_wins_over_one_from_a_clock_that_ran_ahead(path, show):
    path.write_text(path.read_text("utf-8-sig").replace("\n20", "\n29"), "utf-8")
    save(path, show, {3: Verdict("Latest")})
    assert read_corrections(path, show).labels[3] == "Latest"


def test_a_later_format_is_refused(path, show):
    path.write_text(path.read_text("utf-8-sig").replace(",2\n", ",3\n"), "utf-8")
    with pytest.raises(InputError, match=r"corrections.csv: line 2 has format version 3"):
        read_corrections(path, show)


def test_labels_takes_them_elsewhere_unless_it_is_a_plain_file(tmp_path, path, show):
    plain, run = tmp_path / "labels.csv", tmp_path / "run"
    plain.write_text("episode,track,name\ns01e01,0,Alba\n")
    assert LabelFiles(run, None).corrections == LabelFiles(run, plain).corrections == run / "corrections.csv"
    assert LabelFiles(run, path).corrections == path
    assert LabelFiles(run, tmp_path / "new.csv").corrections == tmp_path / "new.csv"
    with pytest.raises(InputError, match="not a corrections file"):
        save(plain, show, {1: Verdict("A")})
    assert plain.read_text() == "episode,track,name\ns01e01,0,Alba\n"


def test_a_speaker_stays_with_its_line_when_the_subtitles_change(tmp_path, show):
    def with_lines(*lines):
        return replace(show, episodes=(replace(show.episodes[0], script=Script(tuple(Line(*each) for each in lines))),))

    first = with_lines((1, 2, "Hi."), (1, 2, "Hi."), (5, 6, '- "Two\nlines", no?'), (90, 91, "Hi."))
    for line, name in [(1, "Alba"), (2, "=Boris")]:
        save_change(tmp_path / "c.csv", "speaker", [{"name": name, **line_place(first.episodes[0], line)}])
    assert read_corrections(tmp_path / "c.csv", first).speakers == {(0, 1): "Alba", (0, 2): "=Boris"}
    retimed = with_lines((0, 1, "New."), (5, 6, "Other."), (7, 8, "“Two\xa0lines”, no?"), (92, 93, "Hi."))
    assert read_corrections(tmp_path / "c.csv", retimed).speakers == {(0, 2): "=Boris"}
    assert read_ledger(tmp_path / "c.csv", retimed).unmatched == 1
