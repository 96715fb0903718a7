"""Each export, read back by its format's own library."""

import csv
import hashlib
import json
from dataclasses import replace
from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from facenamer.episode import Hints
from facenamer.errors import InputError
from facenamer.export import FORMATS, contract, export_run
from facenamer.export.view import EpisodeView, file_name
from facenamer.inputs.episodes import find_episodes
from facenamer.inputs.imported import load_imported
from facenamer.labels import read_labels
from tests.export.videos import with_episode, with_rate, with_video, write_video

GIVEN = ["<script>", "=1+1", "<script>", "../x", "Zoë O'Brien, Jr.", "unknown"]


def checksum_of(run):
    return f"sha256:{hashlib.sha256(run.show.episodes[0].video.read_bytes()).hexdigest()}"


def test_json(run):
    [episode] = json.loads(export_run(run, "json")[0].read_text())["episodes"]
    assert (episode["checksum"], episode["embedder"], episode["video"]) == (checksum_of(run), "dlib", "a b.mkv")
    assert [track["name"] for track in episode["tracks"]] == GIVEN
    second = episode["tracks"][1]
    assert (second["named_by"], second["end_timecode"], second["faces"][0]) == (
        "person",
        "00:00:01:05",
        [0.4, 50, 60, 30, 40],
    )


def test_parquet(run):
    import pyarrow.parquet

    tracks = pyarrow.parquet.read_table(export_run(run, "parquet")[-1])
    assert tracks["name"].to_pylist() == GIVEN
    assert tracks["start_timecode"][1].as_py() == "00:00:00:10"
    assert json.loads(tracks.schema.metadata[b"facenamer"])["episodes"][0]["checksum"] == checksum_of(run)


def test_probabilities(run):
    header, *rows = csv.reader(export_run(run, "probabilities")[0].read_text().splitlines())
    assert header == ["episode", "track", "<script>", "'=1+1", "../x", "Zoë O'Brien, Jr.", "unknown"]
    np.testing.assert_allclose(np.array([row[2:] for row in rows], float), run.naming.probability[:6])


def test_eaf(run):
    import pympi

    eaf = pympi.Eaf(str(export_run(run, "eaf")[0]))
    assert set(eaf.get_tier_names()) == set(GIVEN)
    assert [span[:2] for span in eaf.get_annotation_data_for_tier("<script>")] == [(0, 1000)]
    assert eaf.get_annotation_data_for_tier("=1+1") == [(400, 1200, "track 5 by person 0.80; 00:00:00:10")]
    assert ("checksum", checksum_of(run)) in eaf.get_properties()
    [media] = eaf.get_linked_files()
    assert media["MEDIA_URL"] == f"file://{run.show.episodes[0].video}"
    assert media["RELATIVE_MEDIA_URL"] == "../../../a b.mkv"


def test_cvat(run):
    from datumaro.plugins.data_formats.cvat.base import CvatBase

    dataset = CvatBase(str(export_run(run, "cvat")[0]))
    [labels] = dataset.categories().values()
    shapes = [(item.attributes["frame"], shape) for item in dataset for shape in item.annotations]
    mine = sorted((frame, shape.get_bbox()[0], shape.attributes["outside"]) for frame, shape in shapes if shape.id == 5)
    assert mine == [*((frame, 40 + frame, False) for frame in range(10, 31, 5)), (31, 70, True)]
    assert {labels[shape.label].name for _, shape in shapes} == set(GIVEN)


def test_mot(run):
    import motmetrics

    boxes = motmetrics.io.loadtxt(export_run(run, "mot")[0]).xs(5, level="Id")
    assert boxes.index.tolist() == list(range(11, 32))
    assert boxes["X"].tolist() == list(range(50, 71))


def test_otio(run):
    import opentimelineio as otio

    timeline = otio.adapters.read_from_file(str(export_run(run, "otio")[0]))
    [[clip]] = timeline.video_tracks()
    [[sound]] = timeline.audio_tracks()
    assert sound.source_range == clip.source_range
    assert [marker.name for marker in clip.markers] == GIVEN[:5]
    assert clip.markers[1].marked_range.start_time.to_seconds() == 0.4
    assert clip.media_reference.target_url.endswith("/a%20b.mkv")


@pytest.mark.parametrize(
    ("rate", "start", "marked"),
    [
        (25, "10:00:00:00", "10:00:00:10"),
        (Fraction(30000, 1001), "00:59:59;28", "01:00:00;10"),
        (Fraction(30000, 1001), "01:00:00:00", "01:00:00:12"),
    ],
)
def test_otio_counts_from_the_videos_own_timecode(run, tmp_path, rate, start, marked):
    import opentimelineio as otio

    run = with_video(run, tmp_path / "master.mov", rate=rate, timecode=start, sound=None)
    timeline = otio.adapters.read_from_file(str(export_run(run, "otio")[0]))
    [clip] = timeline.find_clips()
    times = (clip.available_range().start_time, clip.source_range.start_time, clip.markers[1].marked_range.start_time)
    assert [time.to_timecode(time.rate, ";" in start) for time in times] == [start, start, marked]
    assert clip.markers[1].metadata["facenamer"]["timecode"] == marked


def test_boxes_of_an_anamorphic_video_are_in_its_stored_pixels(run, tmp_path):
    square = np.loadtxt(export_run(run, "mot")[0], delimiter=",")
    run = with_video(run, tmp_path / "dvd.mp4", size=(160, 180), pixel_aspect=2)
    squeezed = np.loadtxt(export_run(run, "mot")[0], delimiter=",")
    np.testing.assert_allclose(squeezed[:, 2:6], (square[:, 2:6] - (1, 0, 0, 0)) * (0.5, 1, 0.5, 1) + (1, 0, 0, 0))
    cvat = ElementTree.parse(export_run(run, "cvat")[0])
    assert cvat.findtext("meta/task/original_size/width") == "160"
    assert [cvat.find("track[@id='5']/box").get(side) for side in ("xtl", "xbr", "ybr")] == ["25.0", "40.0", "100.0"]


def test_new_columns_of_tracks_csv_reach_json_and_parquet(run, monkeypatch):
    import pyarrow.parquet

    def with_more(run, index, plain=contract.track_columns):
        return plain(run, index) | {"note": np.array(list("abcdef"), object), "odds": np.array([np.nan, *range(5)])}

    monkeypatch.setattr(contract, "track_columns", with_more)
    monkeypatch.setattr("facenamer.export.view.track_columns", with_more)
    tracks = json.loads(export_run(run, "json")[0].read_text())["episodes"][0]["tracks"]
    assert [(track["note"], track["odds"]) for track in tracks[:2]] == [("a", None), ("b", 0)]
    columns = pyarrow.parquet.read_table(export_run(run, "parquet")[-1]).column_names
    assert columns[7:10] + columns[-2:] == ["named_by", "start_timecode", "end_timecode", "note", "odds"]


def test_subtitles(run):
    import pysubs2
    import webvtt

    srt = pysubs2.load(str(export_run(run, "srt")[0]))
    assert [(cue.start, cue.end, cue.plaintext) for cue in srt] == [
        (100, 900, "＜script＞: a ＜b＞ & c --＞ d\nZoë O'Brien, Jr.: =2+2"),
        (1000, 1900, "Who?"),
    ]
    [path] = export_run(run, "vtt")
    assert "<v &lt;script&gt;>" in path.read_text()
    vtt = webvtt.read(str(path))
    assert [(cue.voice, cue.start) for cue in vtt] == [("<script>", "00:00:00.100"), (None, "00:00:01.000")]


def test_faces_are_cut_from_their_own_frames_and_leave_no_stale_folder(run):
    [folder] = export_run(run, "faces")
    assert len(list(folder.glob("*/*.jpg"))) == 6
    crop = Image.open(folder / "%2E.%2Fx" / "Season 1%2Fa b_9.jpg")
    assert crop.size == (48, 64)
    assert 4 * 35 - 2 <= np.mean(crop) <= 4 * 45 + 2
    export_run(replace(run, settings=run.settings.model_copy(update={"min_confidence": 0.9})), "faces")
    assert [path.name for path in folder.iterdir()] == ["unknown"]


def test_tracks_import_again(run):
    export_run(run, "tracks")
    [files] = find_episodes(run.folder / "exports/tracks")
    again, footage = load_imported(files), run.show.episodes[0].footage
    assert files.id == "Season 1/a b"
    np.testing.assert_array_equal(again.tracks.descriptor, footage.tracks.descriptor[:6])
    np.testing.assert_array_equal(again.faces.lip_motion, footage.faces.lip_motion[footage.faces.track < 6])


def test_truth_is_only_what_a_person_said(run):
    assert read_labels(export_run(run, "truth")[0], run.show) == run.hints.labels
    with pytest.raises(InputError, match="no track has been named"):
        export_run(replace(run, hints=Hints()), "truth")


@pytest.mark.parametrize("format", sorted(set(FORMATS) - {"supercut"}))
def test_a_run_with_no_faces_exports_inside_its_folder(run, format):
    nobody = with_episode(replace(run, hints=Hints(dict.fromkeys(range(7), "not_a_face"))), id="../../up")
    written = export_run(nobody, format)
    assert written
    assert all(path.exists() and run.folder / "exports" in path.resolve().parents for path in written)


def test_a_replaced_video_gets_no_old_boxes(run, caplog):
    before = export_run(run, "mot")[0].read_text()
    write_video(run.show.episodes[0].video, rate=10)
    for format in ("video", "faces", "supercut"):
        with pytest.raises(InputError, match="not the video that was named"):
            export_run(run, format, name="../x")
    assert export_run(run, "mot")[0].read_text() == before
    assert "not the video that was named" in caplog.text


def test_imported_tracks_say_what_they_lack(run):
    imported = with_rate(run, None)
    for format, cause in {"mot": "fps=25", "video": "no video", "faces": "no video"}.items():
        with pytest.raises(InputError, match=cause):
            export_run(imported, format)
    assert export_run(imported, "mot", fps=25)[0].read_text() == export_run(run, "mot")[0].read_text()


@pytest.mark.parametrize("rate", [24000 / 1001, 24, 25, 30000 / 1001, 30, 50, 60000 / 1001])
def test_timecodes_agree_with_opentimelineio(run, rate):
    from opentimelineio.opentime import RationalTime

    view = EpisodeView(with_rate(run, rate), 0)
    for frame in (0, 1799, 1800, 17982, 200_000):
        assert view.timecode(frame / rate) == RationalTime(frame, rate).to_timecode()


@pytest.mark.parametrize("rate", [24.999, 25.002, 29.98, 29.995, 49.99, 59.93, 14.9, 12])
def test_timecodes_keep_to_the_clock_at_odd_rates(run, rate):
    assert EpisodeView(with_rate(run, rate), 0).timecode(3600).replace(";", ":") == "01:00:00:00"


@given(st.lists(st.text("./\\:<%2Econul\0 é", min_size=1, max_size=6), min_size=2, max_size=2, unique=True))
def test_file_names_are_distinct_and_harmless(texts):
    first, second = map(file_name, texts)
    assert first != second
    assert not set(first) & set("/\\:<\0")
    assert first.strip(". ") == first
    assert first.split(".")[0] not in ("con", "nul")


def test_episodes_whose_long_names_differ_only_at_the_end_get_a_file_each(run):
    episodes = tuple(replace(run.show.episodes[0], id=f"{'物語' * 35} S01E0{number}") for number in (1, 2))
    naming = replace(
        run.naming, probability=np.tile(run.naming.probability, (2, 1)), group=np.tile(run.naming.group, 2)
    )
    run = replace(run, show=replace(run.show, episodes=episodes), naming=naming)
    assert len(set(export_run(run, "vtt"))) == 2
