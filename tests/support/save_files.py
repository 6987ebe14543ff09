"""Save files taken apart, damaged and put together again, from docs/save-format.md alone.

`python tests/support/save_files.py FIRST LAST` loads and steps a damaged file for each seed.
"""

import contextlib
import hashlib
import json
import random
import struct
import sys
import tempfile
from pathlib import Path

import numpy as np
import version_1
import zstandard

from carom import CaromError

ODD_VALUES = [
    None,
    True,
    "",
    "x",
    [],
    {},
    [[]],
    ["list"],
    ["tuple"],
    ["object", 0],
    ["outsider", 0],
]
ODD_VALUES += [-1, 0, 1, 2, 63, 64, 10**6, 2**31, 2**62, 2**64, 0.5, -1e9, 1e300, ["float", "nan"]]
ODD_INTEGERS = [-(2**31), -2, -1, 0, 1, 2, 3, 7, 40, 63, 64, 1000, 2**31 - 1, 2**40, 2**63 - 1]
ODD_FLOATS = [0, -1, 1e-30, 0.5, 1e6, -1e9, 1e15, 1e29, -1e29, np.inf, np.nan]


def sealed(body, version=2):
    frame = zstandard.compress(body)
    digest = hashlib.sha256(frame).digest()
    return struct.pack("<8sIQ32s", b"\x89carom\r\n", version, len(body), digest) + frame


class SaveFile:
    def __init__(self, path):
        data = Path(path).read_bytes()
        self.version, body, self.blocks = data[8], zstandard.decompress(data[52:]), []
        while body:
            (length,) = struct.unpack_from("<Q", body)
            self.blocks.append(body[8 : 8 + length])
            body = body[8 + length :]
        self.document = json.loads(self.blocks.pop(0))

    @property
    def physics(self):
        if self.version > 1:
            return self.document["systems"]["PhysicsSystem"]["state"]
        return next(each for name, each in self.document["engine"].items() if "Physics" in name)

    def body(self):
        blocks = [json.dumps(self.document).encode(), *self.blocks]
        return b"".join(struct.pack("<Q", len(block)) + block for block in blocks)

    def write(self, path, version=None):
        path.write_bytes(sealed(self.body(), self.version if version is None else version))
        return path

    def array(self, node):
        _, code, shape, block = node
        return np.frombuffer(self.blocks[block], code).reshape(shape).copy()

    def put(self, node, array):
        """In a new block, since equal arrays share one."""
        node[1:] = array.dtype.str, list(array.shape), len(self.blocks)
        self.blocks.append(array.tobytes())

    def poke(self, node, index, value):
        array = self.array(node)
        array.flat[index] = value
        self.put(node, array)


def places(node):
    """Each container under `node`, with each of its keys."""
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def damage(file, chance):
    """Change one value, or one number of one array."""
    systems = file.document["systems" if file.version > 1 else "engine"]
    part = chance.choice([file.document, systems, file.document["objects"]])
    found = list(places(part))
    nodes = [holder[key] for holder, key in found]
    arrays = [each for each in nodes if isinstance(each, list) and each[:1] == ["array"]]
    if arrays and chance.random() < 0.6:
        node = chance.choice(arrays)
        array = file.array(node)
        if array.size and chance.random() < 0.9:
            odd = {"f": ODD_FLOATS, "b": [False, True]}.get(array.dtype.kind, ODD_INTEGERS)
            value = np.array(chance.choice([*odd, *chance.choices(array.flat, k=4)]))
            array.flat[chance.randrange(array.size)] = value.astype(array.dtype)
        else:
            array = chance.choice([array[:-1], array[1:], array[::-1], array.repeat(2, 0)])
        file.put(node, array)
        return
    holder, key = chance.choice(found)
    if chance.random() < 0.15:
        del holder[key]
    else:
        other = json.dumps(chance.choice(chance.choice([ODD_VALUES, ODD_VALUES, nodes])))
        holder[key] = json.loads(other)


def damaged(source, seed):
    """The bytes of a file whose checksum is right, and whose contents may not be."""
    file, chance = SaveFile(source), random.Random(seed)
    if seed % 10:
        damage(file, chance)
        return sealed(file.body(), file.version)
    body = bytearray(file.body())
    at = chance.randrange(len(body))
    body[at : at + chance.choice([1, 1, 1, 9])] = chance.randbytes(1)
    return sealed(bytes(body), file.version)


def survives(world, path):
    """Whether it loaded. Either way nothing but a CaromError may come of it."""
    before = world.state_hash()
    try:
        world.load(path)
    except CaromError:
        assert world.state_hash() == before
        return False
    for _ in range(4):
        with contextlib.suppress(CaromError):  # such as a body with no shape, or a runaway
            world.step(3)
    return True


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        good, bad = Path(folder, "good.save"), Path(folder, "bad.save")
        version_1.played().save(good)
        for number in range(int(sys.argv[1]), int(sys.argv[2]) + 1):
            print(number, end="\r", flush=True)
            bad.write_bytes(damaged(good, number))
            with version_1.build() as empty:
                survives(empty, bad)
