"""Each format is written here from its specification, or by FFmpeg's encoders."""

import shutil
import struct
import subprocess
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from facenamer.episode import EpisodeFiles
from facenamer.errors import InputError
from facenamer.settings import Settings
from facenamer.text import read_show_text
from facenamer.text.cast.names import NameIndex
from facenamer.text.subtitles.files import read_cues
from facenamer.text.subtitles.sources import ranked_subtitles
from tests.text.helpers import lines_from, srt, write

SAID = [(2.0, 4.0, "Where is the boat, Boris?"), (6.0, 8.0, "Under the bridge.")]
FIRST, SECOND = (text for _, _, text in SAID)
TTML = """<?xml version="1.0" encoding="UTF-8"?>
<tt xmlns="{0}" xmlns:ttp="{0}#parameter" ttp:frameRate="25" ttp:tickRate="1000"><body><div begin="1s">
<p begin="00:00:01:00" end="3000t">Where is <span>the boat,</span><br/>
   Boris?</p><p begin="5s" dur="50f">Under the bridge.</p></div></body></tt>"""
needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs the ffmpeg program")


def odd_parity(data):
    return bytes(byte | (byte.bit_count() % 2 == 0) << 7 for byte in data)


def cea_608():
    """By frame, at 30 a second: pop-on captions, loaded ahead and then shown and erased."""
    pairs = {}
    for start_s, end_s, text in SAID:
        loading = odd_parity(b"\x14\x20\x14\x2e\x14\x70" + text.encode() + b"\0" * (len(text) % 2) + b"\x14\x2f")
        for index in range(len(loading) // 2):
            pairs[int(30 * start_s) + 1 - len(loading) // 2 + index] = loading[2 * index : 2 * index + 2]
        pairs[int(30 * end_s)] = odd_parity(b"\x14\x2c")
    return pairs


def scc():
    rows = (f"00:00:{frame // 30:02};{frame % 30:02}\t{pair.hex()}\n\n" for frame, pair in cea_608().items())
    return "Scenarist_SCC V1.0\n\n" + "".join(rows)


def ebu_stl():
    header = bytearray(b"850STL25.0110009".ljust(1024))
    header[238:273] = b"00002000020014023100000000" + b"00000000" + b"1"
    blocks = (
        struct.pack("<BHBB8B3B", 0, number, 0xFF, 0, 0, 0, int(start_s), 0, 0, 0, int(end_s), 0, 20, 2, 0)
        + text.encode().ljust(112, b"\x8f")
        for number, (start_s, end_s, text) in enumerate(SAID)
    )
    return bytes(header) + b"".join(blocks)


def assert_said(cues):
    lines = lines_from(cues, NameIndex())
    assert [line.text.lower().split() for line in lines] == [FIRST.lower().split(), SECOND.lower().split()]
    times = [(line.start_s, line.end_s) for line in lines]
    np.testing.assert_allclose(times, [(start_s, end_s) for start_s, end_s, _ in SAID], atol=0.15)


def taken(**files):
    return next(ranked_subtitles(EpisodeFiles("ep", **files), None)).cues


def ffmpeg(*arguments):
    picture = ["-f", "lavfi", "-i", "color=s=720x576:r=2:d=10"]
    subprocess.run(["ffmpeg", "-v", "error", *picture, *map(str, arguments)], check=True)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.ttml", TTML.format("http://www.w3.org/ns/ttml")),
        ("a.dfxp", TTML.format("http://www.w3.org/2006/10/ttaf1")),
        (
            "a.smi",
            f"<sami><body>\n<sync start=2000><p class=ENCC>{FIRST}\n<sync start=4000><p class=ENCC>&nbsp;\n"
            f"<SYNC Start=6000><P Class=ENCC>{SECOND}\n<SYNC Start=8000><P Class=ENCC>&nbsp;\n</body></sami>",
        ),
        ("a.sub", f"{{1}}{{1}}25.000\n{{50}}{{100}}Where is the boat,|Boris?\n{{150}}{{200}}{{y:i}}{SECOND}\n"),
        ("a.sbv", f"0:00:02.000,0:00:04.000\n{FIRST}\n\n0:00:06.000,0:00:08.000\n{SECOND}\n"),
        ("a.stl", f"$FontName = Arial\n00:00:02:00 , 00:00:04:00 , {FIRST}\n00:00:06:00 , 00:00:08:00 , {SECOND}\n"),
        ("a.scc", scc()),
        ("ebu.stl", ebu_stl()),
    ],
    ids=lambda value: value if len(value) < 9 else "",
)
def test_files_of_archives(tmp_path, name, content):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    assert_said(taken(subtitles=(tmp_path / name,)))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pac", "\x01\x00", "Screen PAC"),
        ("a.ttml", '<tt xmlns="http://www.w3.org/ns/ttml"><body>', "damaged TTML"),
        ("a.srt", "ffconcat version 1.0\nfile other.srt\n", "no subtitles in it"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, name, content, cause):
    write(tmp_path / "other.srt", srt("Not to be read."))
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read_cues(write(tmp_path / name, content))


@needs_ffmpeg
def test_microdvd_counts_in_the_videos_frames(tmp_path):
    ffmpeg("-r", "10", "-s", "32x32", tmp_path / "ep.mkv")
    path = write(tmp_path / "ep.sub", f"{{20}}{{40}}{FIRST}\n{{60}}{{80}}{SECOND}\n")
    assert_said(taken(subtitles=(path,), video=tmp_path / "ep.mkv"))


@needs_ffmpeg
@pytest.mark.parametrize("codec", ["ttml", "mov_text"])
def test_text_inside_mp4(tmp_path, codec):
    text = "".join(f"1\n00:00:0{a:.0f},000 --> 00:00:0{b:.0f},000\n{said}\n\n" for a, b, said in SAID)
    ffmpeg("-i", write(tmp_path / "source.srt", text), "-c:s", codec, "-time_base:s", "1:1000", tmp_path / "ep.mp4")
    assert_said(taken(video=tmp_path / "ep.mp4"))


def write_broadcast(path, user_data=lambda frame: b"", teletext=()):
    """MPEG-2 at 30 frames a second, whose clock starts at 10 s."""
    with av.open(path, "w") as video:
        picture = video.add_stream("mpeg2video", rate=30, width=32, height=32)
        pages = video.add_mux_stream("dvb_teletext") if teletext else None
        packets = []
        for index in range(300):
            frame = av.VideoFrame(32, 32, "yuv420p")
            frame.pts, frame.time_base = 300 + index, Fraction(1, 30)
            packets += picture.encode(frame)
        for index, packet in enumerate([*packets, *picture.encode()]):
            first_slice = b"\0\0\1\1"
            payloads = [(picture, bytes(packet).replace(first_slice, user_data(index) + first_slice, 1))]
            for stream, payload in payloads + ([(pages, teletext[index])] if index in teletext else []):
                new = av.Packet(payload)
                new.stream, new.time_base, new.pts, new.dts = stream, packet.time_base, packet.pts, packet.dts
                video.mux(new)


def test_closed_captions_inside_the_pictures(tmp_path):
    pairs = cea_608()
    write_broadcast(tmp_path / "ep.ts", lambda n: b"\0\0\1\xb2GA94\3\x41\xff\xfc" + pairs.get(n, b"\x80\x80") + b"\xff")
    assert_said(taken(video=tmp_path / "ep.ts"))
    read_show_text([EpisodeFiles("ep", video=tmp_path / "ep.ts")], None, Settings(cache=tmp_path / "chosen"))
    assert len(list(tmp_path.glob("chosen/heard/*"))) == 1


def teletext_page(text):
    """Page 888, marked as subtitles, and the header of a filler page that ends it."""
    hamming = bytes.fromhex("15 02 49 5e 64 73 38 2f d0 c7 8c 9b a1 b6 fd ea")

    def unit(row, nibbles, characters):
        coded = bytes(hamming[n] for n in [(row & 1) << 3, row >> 1, *nibbles])
        line = (coded + odd_parity(characters.ljust(40)))[:42]
        return b"\x03\x2c\xe7\xe4" + bytes(int(f"{byte:08b}"[::-1], 2) for byte in line)

    header = unit(0, [8, 8, 0, 8, 0, 8, 1, 0], b"")
    return b"\x10" + header + unit(22, [], b"\x0b\x0b" + text.encode() + b"\x0a\x0a") + unit(0, [15, 15, *[0] * 6], b"")


@needs_ffmpeg
def test_teletext(tmp_path, monkeypatch):
    pages = {int(30 * time_s): teletext_page(page) for a, b, text in SAID for time_s, page in ((a, text), (b, ""))}
    write_broadcast(tmp_path / "ep.ts", teletext=pages)
    if b"libzvbi" in subprocess.run(["ffmpeg", "-decoders"], capture_output=True).stdout:
        assert_said(taken(video=tmp_path / "ep.ts"))
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match=r"ep\.ts: .*teletext"):
        taken(video=tmp_path / "ep.ts")


def write_pgs(path, outline=2):
    """Blu-ray subtitles: white letters with a black outline."""

    def segment(time_s, kind, body):
        return struct.pack(">2sIIBH", b"PG", round(90_000 * time_s), 0, kind, len(body)) + body

    content = b""
    for start_s, end_s, text in SAID:
        image = Image.new("L", (600, 60))
        draw = ImageDraw.Draw(image)
        draw.fontmode = "1"
        draw.text((10, 5), text, 1, ImageFont.load_default(40), stroke_width=outline, stroke_fill=2)
        runs = b"".join(row.tobytes().replace(b"\0", b"\0\1") + b"\0\0" for row in np.asarray(image))
        scene = struct.pack(">HHBHBBB", 720, 576, 0x10, 0, 0x80, 0, 0)
        content += segment(start_s, 0x16, scene + b"\1" + struct.pack(">HBBHH", 0, 0, 0, 60, 400))
        content += segment(
            start_s, 0x14, bytes([0, 0, 0, 16, 128, 128, 0, 1, 235, 128, 128, 255, 2, 16, 128, 128, 255])
        )
        pieces = [runs[first : first + 60_000] for first in range(0, len(runs), 60_000)]
        size = (len(runs) + 4).to_bytes(3) + struct.pack(">HH", 600, 60)
        for number, piece in enumerate(pieces):
            flags = 0x80 * (number == 0) + 0x40 * (number == len(pieces) - 1)
            content += segment(start_s, 0x15, bytes([0, 0, 0, flags]) + size * (number == 0) + piece)
        content += segment(start_s, 0x80, b"") + segment(end_s, 0x16, scene + b"\0") + segment(end_s, 0x80, b"")
    path.write_bytes(content)
    return path


@needs_ffmpeg
@pytest.mark.skipif(not shutil.which("tesseract"), reason="needs Tesseract")
@pytest.mark.parametrize(("codec", "outline"), [(None, 2), (None, 0), ("dvdsub", 2), ("dvbsub", 3)])
def test_bitmaps_are_read_by_ocr(tmp_path, codec, outline):
    pytest.importorskip("pytesseract")
    bitmaps = write_pgs(tmp_path / "ep.sup", outline)
    if codec:
        ffmpeg("-copyts", "-fix_sub_duration", "-i", bitmaps, "-c:s", codec, tmp_path / "ep.mkv")
    assert_said(taken(video=tmp_path / "ep.mkv") if codec else taken(subtitles=(bitmaps,)))


@needs_ffmpeg
@pytest.mark.skipif(not shutil.which("tesseract"), reason="needs Tesseract")
def test_a_dvds_index_and_pictures_are_one_source(tmp_path):
    pytest.importorskip("pytesseract")
    pictures = tmp_path / "ep.sub"
    bitmaps = write_pgs(tmp_path / "source.sup")
    ffmpeg("-copyts", "-fix_sub_duration", "-i", bitmaps, "-map", "1", "-c:s", "dvdsub", "-f", "dvd", pictures)
    with av.open(pictures, format="mpeg") as container:
        packs = [packet.pos // 2048 * 2048 for packet in container.demux() if packet.size]
    rows = [
        f"timestamp: 00:00:0{said[0]:.0f}:000, filepos: {pack:09x}\n" for said, pack in zip(SAID, packs, strict=True)
    ]
    index = write(tmp_path / "ep.idx", "# VobSub index file, v7\nsize: 720x576\nid: en, index: 0\n" + "".join(rows))
    assert_said(taken(subtitles=(index, pictures)))


def test_bitmaps_without_tesseract_say_what_to_install(tmp_path):
    with pytest.raises(InputError, match=r"ep\.cu\.sup: .*bitmaps.*Tesseract with its language 'chu'"):
        taken(subtitles=(write_pgs(tmp_path / "ep.cu.sup"),))
