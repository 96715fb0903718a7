"""Field-coded H.264 (PAFF), as broadcasters send it. No encoder in FFmpeg writes it, so this one does.

Every macroblock is stored raw (I_PCM). Section numbers are those of ITU-T H.264.
"""

import re
from fractions import Fraction

import av
import numpy as np

from tests.extraction.videos import HEIGHT, RATE, WIDTH, backdrop, stamped

GROUP = 12  # frames from one key frame to the next
SLICE_TYPE = {"P": 0, "B": 1, "I": 2}
RAW_MACROBLOCK = {"P": 30, "B": 48, "I": 25}  # tables 7-11 to 7-14


def ue(value):
    """An Exp-Golomb code (9.1)."""
    return f"{value + 1:b}".zfill(2 * (value + 1).bit_length() - 1)


def packed(bits):
    bits += "0" * (-len(bits) % 8)
    return int(bits, 2).to_bytes(len(bits) // 8)


def nal_unit(header, payload):
    return b"\0\0\0\1" + bytes([header]) + re.sub(b"\0\0(?=[\0-\3])", b"\0\0\3", payload)


def parameter_sets():
    """High profile with a scaling list, five bits of frame number, and fields allowed (7.3.2, E.1)."""
    sequence = f"{100:08b}{0:08b}{30:08b}" + ue(0) + ue(1) + ue(0) + ue(0) + "0"
    sequence += "1" + "1" + ue(15) + ue(0) * 15 + "1" + ue(16) + "0" * 6  # a flat list, and one that ends at once
    sequence += ue(1) + ue(0) + ue(4) + ue(2) + "0" + ue(WIDTH // 16 - 1) + ue(HEIGHT // 32 - 1) + "0010"
    sequence += "1" + "0000" + f"1{1:032b}{2 * RATE:032b}1" + "000" + "11" + ue(0) * 2 + ue(10) * 2 + ue(1) + ue(3)
    picture = ue(0) + ue(0) + "00" + ue(0) * 3 + "000" + ue(0) * 3 + "000"
    return nal_unit(0x67, packed(sequence + "1")) + nal_unit(0x68, packed(picture + "1"))


def coded_picture(luma, kind, frame_number, order, field):
    """One slice (7.3.3). `field` is 0 for the top one, 1 for the bottom one, and None for a whole frame."""
    bits = ue(0) + ue(SLICE_TYPE[kind]) + ue(0) + f"{frame_number:05b}" + ("0" if field is None else f"1{field}")
    bits += (ue(0) if kind == "I" else "") + f"{order:08b}" + {"I": "00", "P": "000", "B": "1000"}[kind] + ue(0)
    macroblock_type = ("" if kind == "I" else ue(0)) + ue(RAW_MACROBLOCK[kind])
    rows = luma if field is None else luma[field::2]
    macroblocks = rows.reshape(-1, 16, WIDTH // 16, 16).swapaxes(1, 2).reshape(-1, 256)
    samples = packed(macroblock_type).join(block.tobytes() + b"\x80" * 128 for block in macroblocks)
    header = {"I": 0x65, "P": 0x41, "B": 0x01}[kind]
    return (
        nal_unit(0x09, b"\xf0")
        + (parameter_sets() if kind == "I" else b"")
        + nal_unit(header, packed(bits + macroblock_type) + samples + b"\x80")
    )


def coded_frames(draw, count, whole_every):
    """In stored order: each frame's number, whether it is a key frame, and its one or two coded pictures."""
    stored_order = [0, 3, 1, 2, 6, 4, 5, 9, 7, 8, 11, 10]
    for start in range(0, count, GROUP):
        references = 0
        for place in stored_order:
            number = start + place
            kind = "I" if place == 0 else "P" if place in (3, 6, 9, 11) else "B"
            grey = stamped(draw(number / RATE), number / RATE).mean(2)
            luma = (16 + grey * 219 / 255).astype(np.uint8)
            if whole_every and number % whole_every == 1:
                pictures = [coded_picture(luma, kind, references, 2 * place, None)]
            else:
                kinds = (kind, "P" if kind == "I" else kind)
                pictures = [coded_picture(luma, kinds[f], references, 2 * place + f, f) for f in (0, 1)]
            yield number, kind == "I", pictures
            references += kind != "B"


def write_field_coded(path, draw=lambda time_s: backdrop(0), frames=48, *, apart=True, whole_every=0):
    """Each field is a packet with its own time if `apart`. One frame in `whole_every` is coded whole."""
    coded = list(coded_frames(draw, frames, whole_every))
    bare = path.with_name("bare.h264")
    bare.write_bytes(b"".join(picture for _, _, pictures in coded for picture in pictures))
    with av.open(str(bare)) as source, av.open(str(path), "w") as container:
        stream = container.add_stream_from_template(source.streams.video[0])
        for stored, (number, is_key, pictures) in enumerate(coded):
            pictures = pictures if apart else [b"".join(pictures)]
            for field, picture in enumerate(pictures):
                packet = av.Packet(picture)
                packet.stream = stream
                packet.time_base = Fraction(1, 2 * RATE)
                packet.pts = 2 * (number + 1) + field
                packet.dts = 2 * stored + field
                packet.duration = 2 // len(pictures)
                packet.is_keyframe = is_key and field == 0
                container.mux(packet)
    return path
