from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from facenamer.errors import InputError
from facenamer.script import Character
from facenamer.text import format_cast, read_cast, resolve_name
from facenamer.text.cast.listing import merge_casts
from facenamer.text.cast.speakers import join_speakers
from tests.text.helpers import write

CAST = (
    Character("Leslie", ("Leslie Marsh",)),
    Character("Tom", ("Thomas Okafor",)),
    Character("Ruth", ("Ruth Okafor", "Mrs. Okafor")),
    Character("Julia"),
    Character("Zoë O'Brien, Jr."),
    Character("=1+1"),
    Character("../x"),
    Character("Unknown (character)", ("Unknown",)),
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Zoë O'Brien, Jr., Zo\n", [("Zoë O'Brien, Jr.", "Zo")]),
        ('"Lee, the Elder", Lee\n', [("Lee, the Elder", "Lee")]),
        ("Name;Other names\n# leads\n\nAlba;Al;;\n- Boris\tBo\n", [("Alba", "Al"), ("Boris", "Bo")]),
        ("Alba\nALBA, Al\n", [("Alba", "Al")]),
        ("<script>\n=1+1\n../x\n", [("<script>",), ("=1+1",), ("../x",)]),
        ("unknown\n", [("unknown (character)", "unknown")]),
        ("", []),
        ("# The people of the harbour town\n" * 9 + "\x1b[32mAlba\x1b[0m\nBoris\x00\n", [("Alba",), ("Boris",)]),
    ],
)
def test_cast_file(tmp_path, text, expected):
    assert [(each.name, *each.aliases) for each in read_cast(write(tmp_path / "cast.txt", text))] == expected


FORM = st.lists(
    st.sampled_from(["Al", "é", ",", ";", '"', "#", "-", "=1", "<b>", "Jr.", "name", "“"]), min_size=1, max_size=4
).map(" ".join)


@given(st.lists(st.lists(FORM, min_size=1, max_size=3, unique=True), max_size=4, unique_by=lambda forms: forms[0]))
def test_a_printed_cast_reads_back(tmp_path_factory, drawn):
    cast = tuple(Character(name, tuple(alias for alias in aliases if "Jr" not in alias)) for name, *aliases in drawn)
    assert read_cast(write(tmp_path_factory.getbasetemp() / "cast.txt", format_cast(cast))) == cast


def test_too_large_a_cast_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"cast\.txt: 1,001 .* limit is 1,000"):
        read_cast(write(tmp_path / "cast.txt", "".join(f"N{n}\n" for n in range(1001))))


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (" LESLIE ", "Leslie"), ("Marsh", "Leslie"), ("Dr. Marsh", "Leslie"), ("Lesley", "Leslie"),
        ("Mrs. Marsh", None), ("Okafor", None), ("Mrs Okafor", "Ruth"), ("Mr. Okafor", "Tom"), ("Thomas", "Tom"),
        ("Tom Okafor", "Tom"),
        ("Julian", None), ("zoe obrien", "Zoë O'Brien, Jr."), ("=1+1", "=1+1"), ("x", None), ("", None),
        ("unknown", None), ("Unknown (character)", "Unknown (character)"),
    ],
)  # fmt: skip
def test_resolve_name(text, name):
    assert resolve_name(text, CAST) == name


def test_speakers_join_the_cast_or_extend_it():
    first = Counter({"Lesley": 30, "Young Tom": 9, "Tom": 20, "Harrington": 40, "Harington": 1, "Guard 2": 2})
    second = Counter({"Leslie": 25, "Mr. Marsh": 12, "Daniel": 9, "Dan": 8})
    cast, names = join_speakers(CAST, [first, second])
    joined = {label: name for label, name in names.items() if label != name}
    assert joined == {"Lesley": "Leslie", "Young Tom": "Tom", "Harington": "Harrington"}
    assert [each.name for each in cast[len(CAST) :]] == ["Harrington", "Mr. Marsh", "Daniel", "Dan", "Guard 2"]


def test_a_saved_models_first_forms_win():
    merged = merge_casts([Character("Tom")], [Character("Thomas", ("tom",)), Character("Ruth")])
    assert merged == (Character("Tom", ("Thomas",)), Character("Ruth"))


HOUSEHOLD = tuple(map(Character, ("Thomas Vance", "Thomas Ashby", "Katherine Vance", "Margaret Ashby")))


@pytest.mark.parametrize(
    ("label", "name"),
    [
        ("Thomas", "Thomas Vance"),  # the other one speaks under his own label
        ("Lady Vance", "Katherine Vance"),
        ("Lord Vance", "Thomas Vance"),
        ("Kate", "Katherine Vance"),
        ("Kate Vance", "Katherine Vance"),
        ("Katharine Vance", "Katherine Vance"),
        ("Mrgt", "Margaret Ashby"),
        ("SleepyMARGARET", "Margaret Ashby"),
        ("MARGARET drunk", "Margaret Ashby"),
        ("MARGARET Mother", "MARGARET Mother"),
        ("Vance", "Vance"),  # either of two
        ("Mr. Ashby", "Mr. Ashby"),
    ],
)
def test_a_label_reaches_the_one_character_left_for_it(label, name):
    assert join_speakers(HOUSEHOLD, [Counter({"Thomas Ashby": 20, label: 10})])[1][label] == name


def test_a_character_found_in_the_dialogue_stays_unlisted():
    cast, _ = join_speakers([Character("Tom", listed=False)], [Counter({"Tom": 3, "Ruth": 2})])
    assert [character.listed for character in cast] == [False, True]


def test_a_markdown_fence_is_no_character(tmp_path):
    (tmp_path / "cast.txt").write_text("```text\nAlba\nBoris\n```\n")
    assert [character.name for character in read_cast(tmp_path / "cast.txt")] == ["Alba", "Boris"]


@pytest.mark.parametrize(
    "title",
    ["Ann the Brave - Cast", "Cast of Ann", "Ann characters:", "Ann (TV Series 1997–2003)", "Ann (1997)", "Ann S05E01"],
)
def test_the_shows_title_takes_no_share_of_its_leads_name(tmp_path, title):
    (tmp_path / "cast.txt").write_text(f"{title}\nAnn Lee\nTom Ward\n", "utf-8")
    assert [each.name for each in read_cast(tmp_path / "cast.txt")] == ["Ann Lee", "Tom Ward"]


def test_a_year_after_every_name_makes_no_title(tmp_path):
    (tmp_path / "cast.txt").write_text("Ann (1985)\nAnn (2015)\n", "utf-8")
    assert [each.name for each in read_cast(tmp_path / "cast.txt")] == ["Ann (1985)", "Ann (2015)"]
