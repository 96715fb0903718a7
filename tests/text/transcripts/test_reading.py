from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facenamer.errors import InputError
from facenamer.text.transcripts.layouts import Kind
from facenamer.text.transcripts.reading import parse_transcript, read_transcript
from tests.text.helpers import write

LAYOUTS = {
    "plain": ("Written by: Somebody\n\n", lambda name, said: f"{name}: {said}\n"),
    "name on its own row": ("", lambda name, said: f"{name}:\n{said}\n\n"),
    "page": ("<html><title>Show: one</title><script>a: 1</script>", lambda name, said: f"<p><b>{name}:</b>\n{said}"),
    "bare capitals": ("", lambda name, said: f"{name.upper().replace(' ', '_')} {said}\n"),
    "fountain": ("Title: Show\n\nINT. HALL - DAY\n\n", lambda name, said: f"{name.upper()}\n{said}\n\n"),
    "screenplay": ("INT. HALL - DAY\n\n", lambda name, said: f"{'':24}{name.upper()} (CONT'D)\n{'':10}{said}\n\n"),
}
SPEECHES = st.lists(
    st.tuples(
        st.sampled_from(["Alba", "Boris Lee", "Zoë", "O'Brien"]),
        st.sampled_from(["Go home.", "Why me?", "It is 10:30, I think.", "Here it is: a key."]),
    ),
    min_size=1,
    max_size=8,
)


def speeches(text):
    return [(entry.speaker, entry.text) for entry in parse_transcript(text) if entry.kind is Kind.SPEECH]


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=30)
@given(SPEECHES)
def test_layouts_are_told_apart(layout, drawn):
    head, speech = LAYOUTS[layout]
    assert speeches(head + "".join(speech(*each) for each in drawn * 2)) == drawn * 2


@settings(max_examples=400)
@given(
    st.lists(
        st.one_of(
            st.text(max_size=4),
            st.sampled_from(
                [
                    "\n",
                    "\n\n",
                    "ALBA",
                    "Boris",
                    ": ",
                    "(",
                    ")",
                    "[",
                    "]",
                    "<p>",
                    "<pre>",
                    "<![",
                    "<!--",
                    "&#",
                    " " * 20,
                    "INT. ",
                    "(V.O.)",
                    "@",
                    "/*",
                    ".",
                    "hi",
                ]
            ),
        )
    )
)
def test_fuzz(pieces):
    for entry in parse_transcript("".join(pieces)):
        assert "\n" not in entry.text + entry.speaker
        assert entry.kind is Kind.SPEECH or not entry.speaker


def test_headings_directions_and_voices():
    entries = parse_transcript(
        "Transcribed by: a fan\n[Scene: A pier.]\nAlba (V.O.): It began here.\nBoris: Look. (points at Alba) "
        "There.\nAlba waves.\nAlba and Boris: Hello!\nBORIS VO: The end came soon.\nTeleplay: Some Writer\n"
    )
    assert [(e.kind.value, e.speaker, e.text, e.off_screen) for e in entries if e.text != "V.O."] == [
        ("heading", "", "Scene: A pier.", False),
        ("speech", "Alba", "It began here.", True),
        ("speech", "Boris", "Look.", False),
        ("direction", "", "points at Alba", False),
        ("speech", "Boris", "There.", False),
        ("direction", "", "Alba waves.", False),
        ("speech", "", "Hello!", False),
        ("speech", "Boris", "The end came soon.", True),
    ]


def test_fountain_marks():
    text = ".THE PIER\n\nA GULL.\n\n@McCoy\n*Go* now. [[a note]]\n\n"
    text += "/* ALBA\nCut.\n*/\nCUT TO:\n\nALBA ^\nNo.\n\nALBA\nYes."
    assert speeches(text) == [("McCoy", "Go now."), ("Alba", "No."), ("Alba", "Yes.")]
    assert parse_transcript(text)[0][:2] == (Kind.HEADING, "THE PIER")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Just prose.", "no speakers"),
        ("A: b\n" * 1_000_001, "bytes; the limit"),
        ("".join(f"N{n}: hi\n" for n in range(1001)), "speakers; the limit"),
    ],
    ids=range(3),
)
def test_refusals(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"t.txt: .*{cause}"):
        read_transcript(write(tmp_path / "t.txt", text))


@pytest.mark.parametrize(
    ("name", "main"),
    [
        ("transcripts/big_fish.fountain", "Edward,Will,Sandra"),
        ("transcripts/friends_0101.html", "Monica,Rachel,Ross"),
        ("transcripts/game_of_thrones_s01e01.txt", "Eddard Stark,Catelyn Stark,Jon Snow"),
        ("transcripts/lost_s01e05.html", "Jack,Kate,Charlie"),
        ("transcripts/screenplay_memento.txt", "Leonard,Teddy,Natalie"),
        ("transcripts/screenplay_up.txt", "Carl,Russell,Muntz"),
        ("transcripts/screenplay_willow.txt", "Willow,Madmartigan,Raziel"),
        ("pairs/friends_s01e02.transcript.txt", "Ross,Rachel,Monica"),
        ("pairs/house_s01e02.transcript.txt", "House,Foreman,Cameron"),
        ("pairs/star_wars_4.transcript.txt", "Luke,Han,Threepio"),
    ],
)
def test_real_main_speakers(shared, name, main):
    counts = Counter(entry.speaker for entry in read_transcript(shared / "data" / name) if entry.speaker)
    assert [speaker for speaker, _ in counts.most_common(3)] == main.split(",")


@pytest.mark.parametrize("label", ["IT Guy", "Credit card rep", "Director", '"Boris"', "Alba's voice from the hall"])
def test_speech_under_an_odd_label_does_not_go_to_the_speaker_before(label):
    text = f"Alba: Go home.\nBoris: Why me?\n{label}: Can I help you?\nAlba: No.\n"
    assert speeches(text) == [("Alba", "Go home."), ("Boris", "Why me?"), ("", "Can I help you?"), ("Alba", "No.")]


def test_a_speech_goes_on_over_a_row_with_a_colon():
    text = "Alba: Go home.\nBoris: Why me?\nI will tell you this: never.\nAlba: No.\n"
    assert speeches(text)[1] == ("Boris", "Why me? I will tell you this: never.")


@pytest.mark.parametrize(
    ("label", "speaker"), [("DIRECTOR QUIST", "Director Quist"), ("Director of Photography", ""), ("CJ", "CJ")]
)
def test_a_title_or_initials_make_a_speaker_and_a_credit_none(label, speaker):
    assert speeches(f"Alba: Go home.\nBoris: Why me?\n{label}: Can I help you?\nAlba: No.\n")[2][0] == speaker
