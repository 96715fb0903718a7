import io
from fractions import Fraction

import av
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facenamer.episode import EpisodeFiles
from facenamer.errors import InputError
from facenamer.script import Character
from facenamer.support.files import read_text
from facenamer.text import limits
from facenamer.text.cast.names import NameIndex
from facenamer.text.subtitles.cues import Cue
from facenamer.text.subtitles.files import read_cues
from facenamer.text.subtitles.sources import ranked_subtitles
from tests.text.helpers import lines_from, srt, stamp, write

ROW = st.lists(
    st.sampled_from(["Zoë", "café", "42", "10:30.15", "it's", "NOTES", "a,b", "¿qué?"]), min_size=1, max_size=5
)
CUES = st.lists(
    st.tuples(st.integers(1, 9000), st.lists(ROW.map(" ".join), min_size=1, max_size=3)), min_size=1, max_size=6
)
ENGLISH = srt("I think that you have the key.", "What is it that we are to do with this?")
GERMAN = srt("Ich weiß, dass du das nicht bist.", "Wir sind mit der Bahn auf die Insel.")


@given(
    CUES,
    st.sampled_from(["srt", "vtt", "ass"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_cues_survive_any_format_encoding_and_line_end(tmp_path_factory, drawn, kind, encoding, line_end):
    text, expected, start = {"srt": "", "vtt": "WEBVTT\n\n", "ass": "[Script Info]\n[Events]\n"}[kind], [], 0
    for number, (length, rows) in enumerate(drawn):
        end, said = start + 10 * length, "\n".join(rows)
        text += {
            "srt": f"{number}\n{stamp(start)} --> {stamp(end)}\n{said}\n\n",
            "vtt": f"NOTE aside\n\nid {number}\n{stamp(start, '.')} --> {stamp(end, '.')} line:0\n{said}\n\n",
            "ass": f"Dialogue: 0,{stamp(start, '.')[1:-1]},{stamp(end, '.')[1:-1]},Main,,0,0,0,,{{\\i1}}"
            + "\\N".join(rows)
            + "\n",
        }[kind]
        expected.append(Cue(start / 1000, end / 1000, said))
        start = end
    path = tmp_path_factory.getbasetemp() / f"drawn.{kind}"
    path.write_bytes(text.replace("\n", line_end).encode(encoding))
    assert read_cues(path) == expected


@settings(max_examples=200)
@given(
    st.lists(
        st.sampled_from(
            [
                "\n",
                "\n\n",
                "1",
                "00:00:01,000",
                "0:1.5",
                " --> ",
                "WEBVTT",
                "Dialogue: 0,",
                ",",
                "<v A>",
                "[",
                "]",
                "(a):",
                "- ",
                "B: ",
                "hi",
                "♪",
                "{",
            ]
        )
    )
)
def test_any_text_gives_sound_lines_or_a_message(tmp_path_factory, pieces):
    path = write(tmp_path_factory.getbasetemp() / "fuzz.srt", "1\n00:00:00,000 --> 00:00:01,000\n" + "".join(pieces))
    try:
        lines = lines_from(read_cues(path), NameIndex())
    except InputError as error:
        assert str(path) in str(error)
    else:
        assert all(line.text.strip() and line.start_s <= line.end_s for line in lines)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Zoë\n", "cp1252"),
        ("Björn\nFrançois\n", "cp1252"),
        ("Søren\nO’Brien\n", "cp1252"),
        ("a" * 300_000 + "é", "utf-8"),
        (srt("Ты придурок, Том. Мы должны следовать своим увлечениям."), "cp1251"),
    ],
    ids=range(5),
)
def test_usual_encodings(tmp_path, text, encoding):
    (tmp_path / "file").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "file") == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<i>Come</i> <font color=red>in</font> &amp; sit.", [("", "Come in & sit.")]),
        ("- Ready?\n- Not yet.", [("", "Ready?"), ("", "Not yet.")]),
        ("Ready?\n-Not yet.", [("", "Ready?"), ("", "Not yet.")]),
        ("- Ready?  - Not yet.", [("", "Ready?"), ("", "Not yet.")]),
        (">> Ready? >> No.", [("", "Ready?"), ("", "No.")]),
        ("It is - in a way - mine.", [("", "It is - in a way - mine.")]),
        ("BORIS: Go.\nMRS. LEE: No.", [("Boris", "Go."), ("Mrs. Lee", "No.")]),
        ("BORIS:\nGo.", [("Boris", "Go.")]),
        ("(DOOR SLAMS) BORIS: Go.", [("Boris", "Go.")]),
        ("Alba: Go.", [("Alba", "Go.")]),
        ("[Boris] Go.", [("Boris", "Go.")]),
        ("[alba]\nGo.", [("Alba", "Go.")]),
        ("<v.loud Boris Lee>Go.</v> <v Alba>No.", [("Boris Lee", "Go."), ("Alba", "No.")]),
        ("[Laughs] Go.", [("", "Go.")]),
        ("[Alba sighs] Go.", [("", "Go.")]),
        ("[In French] Go.", [("", "Go.")]),
        ("Here is the plan: we run.", [("", "Here is the plan: we run.")]),
        ("At 10:30 we run.", [("", "At 10:30 we run.")]),
        ("[thunder]", []),
        ("♪ la la la ♪", []),
        ("Subtitles by Somebody", []),
    ],
)
def test_cue_becomes_lines(text, expected):
    lines = lines_from([Cue(1, 2, text)], NameIndex([Character("Alba")]))
    assert [(line.speaker, line.text) for line in lines] == expected


def test_ass_name_field_is_the_speaker_and_drawings_are_no_dialogue(tmp_path):
    rows = ["Main,Boris,0,0,0,,Go.", r"Main,,0,0,0,,{\p1}m 0 0 l 9 9", "Signs,,0,0,0,,Exit"]
    path = write(tmp_path / "a.ass", "".join(f"Dialogue: 0,0:00:01.00,0:00:02.00,{row}\n" for row in rows))
    assert [(line.speaker, line.text) for line in lines_from(read_cues(path), NameIndex())] == [("Boris", "Go.")]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["we left", "we left\nat noon", "at noon", "at noon\nby boat"], ["we left", "at noon", "by boat"]),
        (["we", "we left", "we left early", "by boat"], ["we left early", "by boat"]),
        (["No!", "No!", "Stop."], ["No!", "No!", "Stop."]),
    ],
)
def test_rolling_captions_count_once_and_real_repeats_twice(texts, expected):
    cues = [Cue(n, n + 1, text) for n, text in enumerate(texts)]
    assert [line.text for line in lines_from(cues, NameIndex())] == expected


def test_a_damaged_cue_is_named_and_the_others_are_read(tmp_path, caplog):
    path = write(tmp_path / "a.srt", srt("One.", "Two.", "Three.").replace("00:00:05,000", "00:0x"))
    assert [cue.text for cue in read_cues(path)] == ["One.", "Three."]
    assert "a.srt: line 6" in caplog.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("words", "no line of times"),
        ("-->\n" * (limits.MAX_CUES + 1), "limit is 100,000"),
        (srt("x" * 6000), "limit is 5,000"),
    ],
    ids=range(4),
)
def test_refusals(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"a.srt: .*{cause}"):
        read_cues(write(tmp_path / "a.srt", text))


@pytest.mark.parametrize(
    "names",
    [
        ("ep.de.srt", "ep.eng.srt"),
        ("ep.German.srt", "ep.srt"),
        ("ep.1.srt", "ep.2.srt"),
        ("ep.ger.srt", "ep.en.hi.srt"),
    ],
)
def test_english_is_taken_unless_told_otherwise(tmp_path, names):
    paths = (write(tmp_path / names[0], GERMAN), write(tmp_path / names[1], ENGLISH))
    files = EpisodeFiles("ep", subtitles=(*paths, write(tmp_path / "ep.en.forced.srt", srt("Exit"))))
    taken = next(ranked_subtitles(files, None))
    assert taken.cues == read_cues(paths[1])
    assert "took en of de, en" in taken.remark
    assert next(ranked_subtitles(files, "de")).cues == read_cues(paths[0])
    with pytest.raises(InputError, match="language=it; at hand: de, en"):
        next(ranked_subtitles(files, "it"))


def test_a_damaged_file_is_an_error_only_when_there_is_no_text(tmp_path):
    bitmap, text = write(tmp_path / "ep.sup", "PG"), write(tmp_path / "ep.srt", ENGLISH)
    assert next(ranked_subtitles(EpisodeFiles("ep", subtitles=(bitmap, text)), None)).cues == read_cues(text)
    with pytest.raises(InputError, match=r"ep\.sup: .*subtitles"):
        next(ranked_subtitles(EpisodeFiles("ep", subtitles=(bitmap,)), None))


@pytest.mark.parametrize("kind", ["srt", "ass"])
def test_a_stream_is_read_in_player_time(tmp_path, kind):
    """The file's timestamps start at 10 s, and its cue is at 11 s."""
    source = {
        "srt": "1\n00:00:11,000 --> 00:00:12,000\n<v Boris>Go.\n\n",
        "ass": "[Script Info]\nScriptType: v4.00+\n[Events]\nFormat: Layer, Start, End, Style, Name, MarginL, MarginR, "
        "MarginV, Effect, Text\nDialogue: 0,0:00:11.00,0:00:12.00,Default,Boris,0,0,0,,{\\i1}Go.\n",
    }[kind]
    with av.open(io.BytesIO(source.encode()), format=kind) as text, av.open(tmp_path / "ep.mkv", "w") as video:
        picture = video.add_stream("mpeg4", rate=5, width=32, height=32)
        subtitles = video.add_stream_from_template(text.streams[0])
        for index in range(50, 65):
            frame = av.VideoFrame(32, 32, "yuv420p")
            frame.pts, frame.time_base = index, Fraction(1, 5)
            video.mux(picture.encode(frame))
        packet = next(text.demux())
        packet.stream = subtitles
        video.mux([packet, *picture.encode()])
    assert next(ranked_subtitles(EpisodeFiles("ep", video=tmp_path / "ep.mkv"), None)).cues == [
        Cue(1.0, 2.0, "<v Boris>Go.")
    ]


def test_real_streams(shared):
    files = EpisodeFiles("ep", video=next(shared.glob("data/clips/*embedded_subs.mkv")))
    english, french = (next(ranked_subtitles(files, language)) for language in (None, "fr"))
    assert "took en of en, fr" in english.remark
    assert english.cues[0].start_s == pytest.approx(3.84, abs=0.01)
    assert english.cues[0].text != french.cues[0].text


def test_real_files_have_as_many_cues_as_ffmpeg_finds(shared):
    compared = 0
    for path in [*shared.glob("data/subtitles/*/*"), *shared.glob("data/pairs/*.srt")]:
        if path.suffix not in (".srt", ".vtt", ".ass", ".ssa") or any(
            w in path.name for w in ("invalid", "missing", "youtube", "attached", "return.ssa")
        ):
            continue
        try:
            with av.open(io.BytesIO(read_text(path).encode())) as container:
                expected = sum(bool(bytes(packet).strip()) for packet in container.demux())
        except av.FFmpegError:
            continue
        if expected:  # FFmpeg gives up on some headers, and on times with no milliseconds
            assert sum(bool(cue.text) for cue in read_cues(path)) == expected, path
            compared += 1
    assert compared >= 60


def test_real_invalid_files_are_named(shared, caplog):
    paths = [
        p
        for pattern in ("invalid*", "missing_timeframe*", "empty.vtt", "no_captions*")
        for p in shared.glob(f"data/subtitles/*/{pattern}")
    ]
    assert len(paths) >= 12
    for path in paths:
        try:
            read_cues(path)
            message = caplog.text
        except InputError as error:
            message = str(error)
        assert f"{path}: " in message
