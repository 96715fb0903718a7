import pytest

from tests.text.helpers import read_episode, srt

CAST = "Nora Temple\nVictor Tower\n"
SAID = "We should leave before the tide turns."
OTHERS = ["The river is high today.", "Then we take the bridge.", "It fell last winter."]


@pytest.mark.parametrize(
    ("label", "off_screen"),
    [
        ("Nora T.", False),
        ("N. Temple", False),
        ("NoraTemple", False),
        ("Nora singing", False),
        ("Nora as Victor", False),
        ("NORA - PHONE", False),
        ("Nora V/O", True),
        ("Voice of Nora", True),
    ],
)
def test_a_transcripts_label_is_no_new_character_for_an_initial_or_a_remark(tmp_path, label, off_screen):
    transcript = "".join(f"Victor: {text}\n" for text in OTHERS) + f"{label}: {SAID}\n"
    text = read_episode(tmp_path, srt(*OTHERS, SAID), transcript, CAST)
    line = text.scripts["ep"].lines[-1]
    assert (line.speaker, line.off_screen, len(text.cast)) == ("Nora Temple", off_screen, 2)


@pytest.mark.parametrize(
    ("tag", "off_screen"), [("DET. TEMPLE", False), ("SGT. TEMPLE", False), ("Temple, voice-over", True)]
)
def test_a_subtitles_tag_may_hold_a_short_title_or_a_voice_over(tmp_path, tag, off_screen):
    (line,) = read_episode(tmp_path, srt(f"{tag}: {SAID}"), cast=CAST).scripts["ep"].lines
    assert (line.speaker, line.off_screen, line.text) == ("Nora Temple", off_screen, SAID)
