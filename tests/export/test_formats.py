"""Each export, read back by its format's own library."""

import csv
import json
from dataclasses import replace

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from facenamer.episode import Hints
from facenamer.errors import InputError
from facenamer.export import FORMATS, Options, export_run
from facenamer.export.view import EpisodeView, file_name
from facenamer.inputs.episodes import find_episodes
from facenamer.inputs.imported import load_imported
from facenamer.labels import read_labels

GIVEN = ["<script>", "=1+1", "<script>", "../x", "Zoë O'Brien, Jr.", "unknown"]


def with_episode(run, **changes):
    return replace(run, show=replace(run.show, episodes=(replace(run.show.episodes[0], **changes),)))


def with_rate(run, frame_rate):
    footage = run.show.episodes[0].footage
    return with_episode(
        run, video=None, footage=replace(footage, source=replace(footage.source, frame_rate=frame_rate))
    )


def test_json(run):
    [episode] = json.loads(export_run(run, "json")[0].read_text())["episodes"]
    assert (episode["checksum"], episode["embedder"], episode["video"]) == ("sha256:abc", "dlib", "a b.mkv")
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
    assert json.loads(tracks.schema.metadata[b"facenamer"])["episodes"][0]["checksum"] == "sha256:abc"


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
    assert ("checksum", "sha256:abc") in eaf.get_properties()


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

    [clip] = otio.adapters.read_from_file(str(export_run(run, "otio")[0])).find_clips()
    assert [marker.name for marker in clip.markers] == GIVEN[:5]
    assert clip.markers[1].marked_range.start_time.to_seconds() == 0.4
    assert clip.media_reference.target_url.endswith("/a%20b.mkv")


def test_subtitles(run):
    import pysubs2
    import webvtt

    srt = pysubs2.load(str(export_run(run, "srt")[0]))
    assert [(cue.start, cue.end, cue.plaintext) for cue in srt] == [
        (100, 900, "＜script＞: a ＜b＞ & c --＞ d\nZoë O'Brien, Jr.: =2+2"),
        (1000, 1900, "Who?"),
    ]
    vtt = webvtt.read(str(export_run(run, "vtt")[0]))
    assert [(cue.voice, cue.start) for cue in vtt] == [("&lt;script&gt;", "00:00:00.100"), (None, "00:00:01.000")]


def test_video_has_boxes_at_their_time_and_the_same_sound(run):
    def streams(path):
        with av.open(str(path)) as container:
            frames = list(container.decode())
        sound = np.hstack([frame.to_ndarray() for frame in frames if isinstance(frame, av.AudioFrame)])
        return [frame for frame in frames if isinstance(frame, av.VideoFrame)], sound

    pictures, sound = streams(export_run(run, "video")[0])
    np.testing.assert_array_equal(sound, streams(run.show.episodes[0].video)[1])
    np.testing.assert_allclose([picture.time for picture in pictures], np.arange(50) / 25, atol=2e-3)
    drawn = [np.ptp(picture.to_ndarray(format="gray")[80]) > 8 for picture in pictures]
    assert drawn == [not 30 < frame < 35 for frame in range(50)]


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


@pytest.mark.parametrize("format", FORMATS)
def test_a_run_with_no_faces_exports_inside_its_folder(run, format):
    nobody = with_episode(replace(run, hints=Hints(dict.fromkeys(range(7), "not_a_face"))), id="../../up")
    written = export_run(nobody, format)
    assert written
    assert all(path.exists() and run.folder / "exports" in path.resolve().parents for path in written)


def test_imported_tracks_say_what_they_lack(run):
    imported = with_rate(run, None)
    for format, cause in {"mot": "fps=25", "video": "no video", "faces": "no video"}.items():
        with pytest.raises(InputError, match=cause):
            export_run(imported, format)
    assert export_run(imported, "mot", fps=25)[0].read_text() == export_run(run, "mot")[0].read_text()


@pytest.mark.parametrize("rate", [24000 / 1001, 24, 25, 30000 / 1001, 30, 50, 60000 / 1001])
def test_timecodes_agree_with_opentimelineio(run, rate):
    from opentimelineio.opentime import RationalTime

    view = EpisodeView(with_rate(run, rate), 0, Options(run.folder))
    for frame in (0, 1799, 1800, 17982, 200_000):
        assert view.timecode(frame / rate) == RationalTime(frame, rate).to_timecode()


@given(st.lists(st.text("./\\:<%2Econul\0 é", min_size=1, max_size=6), min_size=2, max_size=2, unique=True))
def test_file_names_are_distinct_and_harmless(texts):
    first, second = map(file_name, texts)
    assert first != second
    assert not set(first) & set("/\\:<\0")
    assert first.strip(". ") == first
    assert first.split(".")[0] not in ("con", "nul")
