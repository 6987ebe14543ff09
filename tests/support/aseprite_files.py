"""Writes Aseprite's files and sheets, from docs/ase-file-specs.md in its repository."""

import json
import struct
import zlib

import numpy as np
from PIL import Image

VISIBLE, BACKGROUND, REFERENCE = 1, 8, 64
GROUP, TILEMAP = 1, 2
FLIP_X, FLIP_Y, DIAGONAL = 1 << 31, 1 << 30, 1 << 29


def word(*values):
    return b"".join(struct.pack("<H" if each >= 0 else "<h", each) for each in values)


def dword(*values):
    return struct.pack(f"<{len(values)}I", *values)


def string(text):
    return word(len(text.encode())) + text.encode()


def chunk(kind, *parts):
    data = b"".join(parts)
    return dword(6 + len(data)) + word(kind) + data


def layer(name="art", *, flags=VISIBLE, kind=0, level=0, blend=0, opacity=255, tileset=0):
    head = word(flags, kind, level, 0, 0, blend) + bytes([opacity, 0, 0, 0])
    return chunk(0x2004, head, string(name), dword(tileset) if kind == TILEMAP else b"")


def cel_chunk(kind, data, layer=0, *, at=(0, 0), opacity=255, z=0):
    return chunk(0x2005, word(layer, *at), bytes([opacity]), word(kind, z), bytes(5), data)


def cel(pixels, layer=0, *, raw=False, **options):
    pixels = np.array(pixels, np.uint8)
    data = pixels.tobytes() if raw else zlib.compress(pixels.tobytes())
    return cel_chunk(0 if raw else 2, word(*pixels.shape[1::-1]) + data, layer, **options)


def link(frame, layer=0, **options):
    return cel_chunk(1, word(frame), layer, **options)


def tilemap(tiles, layer=0, **options):
    tiles = np.array(tiles, "<u4")
    head = word(*tiles.shape[::-1], 32) + dword(DIAGONAL - 1, FLIP_X, FLIP_Y, DIAGONAL) + bytes(10)
    return cel_chunk(3, head + zlib.compress(tiles.tobytes()), layer, **options)


def tileset(tiles, number=0, flags=2 | 4):
    tiles = np.array(tiles, np.uint8)
    data, (count, height, width) = zlib.compress(tiles.tobytes()), tiles.shape[:3]
    head = dword(number, flags, count) + word(width, height, 1) + bytes(14) + string("tiles")
    outside, inside = dword(1, 0) * bool(flags & 1), (dword(len(data)) + data) * bool(flags & 2)
    return chunk(0x2023, head, outside, inside)


def palette(colors, first=0):
    """Every other colour has a name."""
    entries = [
        word(at % 2) + bytes(rgba) + string("hue") * (at % 2) for at, rgba in enumerate(colors)
    ]
    last = first + len(colors) - 1
    return chunk(0x2019, dword(last + 1, first, last), bytes(8), *entries)


def old_palette(*packets, kind=0x0004):
    """Each packet is how many entries to skip, and then its colours."""
    data = [bytes([skip, len(colors) % 256, *np.ravel(colors)]) for skip, colors in packets]
    return chunk(kind, word(len(packets)), *data)


def tags(*entries):
    """Each is a name, its first and last frames, a direction and a number of repeats."""
    data = [
        word(first, last) + bytes([direction]) + word(repeat) + bytes(10) + string(name)
        for name, first, last, direction, repeat in entries
    ]
    return chunk(0x2018, word(len(data)), bytes(8), *data)


def frame(*chunks, milliseconds=100, old=False):
    data, count = b"".join(chunks), len(chunks)
    head = word(0xF1FA, min(count, 0xFFFF), milliseconds, 0) + dword(0 if old else count)
    return dword(16 + len(data)) + head + data


def document(size, *frames, depth=32, flags=1, speed=100, transparent=0):
    data = b"".join(frames)
    head = dword(128 + len(data)) + word(0xA5E0, len(frames), *size, depth) + dword(flags)
    head += word(speed) + dword(0, 0) + bytes([transparent, 0, 0, 0]) + word(0) + bytes([1, 1])
    return head.ljust(128, b"\0") + data


def flipbook(images, durations=None, tagged=()):
    """One layer, with an RGBA array for each frame."""
    durations = durations or [100] * len(images)
    firsts = [[layer(), tags(*tagged)]] + [[]] * (len(images) - 1)
    frames = [
        frame(*first, cel(image), milliseconds=milliseconds)
        for first, image, milliseconds in zip(firsts, images, durations, strict=True)
    ]
    return document(np.shape(images[0])[1::-1], *frames)


def export(folder, images, durations=None, tagged=(), *, array=False, trim=False, padding=0):
    """The same as a sheet, hero.png and hero.json. Returns the latter's path."""
    height, width = np.shape(images[0])[:2]
    pitch = width + 2 * padding + 1
    sheet, frames = Image.new("RGBA", (pitch * len(images), height + 2 * padding)), {}
    for at, pixels in enumerate(images):
        image = Image.fromarray(np.array(pixels, np.uint8))
        left, top, right, bottom = image.getbbox() if trim else (0, 0, width, height)
        sheet.paste(image.crop((left, top, right, bottom)), (at * pitch + padding, padding))
        w, h = right - left, bottom - top
        frames[f"hero {at}.aseprite"] = {
            "frame": {"x": at * pitch, "y": 0, "w": w + 2 * padding, "h": h + 2 * padding},
            "rotated": False,
            "trimmed": trim,
            "spriteSourceSize": {"x": left, "y": top, "w": w, "h": h},
            "sourceSize": {"w": width, "h": height},
            "duration": durations[at] if durations else 100,
        }
    directions = ["forward", "reverse", "pingpong", "pingpong_reverse"]
    meta = {
        "app": "https://www.aseprite.org/",
        "image": "hero.png",
        "format": "RGBA8888",
        "size": {"w": sheet.width, "h": sheet.height},
        "scale": "1",
        "frameTags": [
            {"name": name, "from": first, "to": last, "direction": directions[direction]}
            | ({"repeat": str(repeat)} if repeat else {})
            for name, first, last, direction, repeat in tagged
        ],
    }
    listed = [{"filename": name, **each} for name, each in frames.items()] if array else frames
    sheet.save(folder / "hero.png")
    (folder / "hero.json").write_text(json.dumps({"frames": listed, "meta": meta}, indent=1))
    return folder / "hero.json"
