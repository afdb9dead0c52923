"""Builds small files in OCaml's three formats."""

import struct

ENTRY, EXIT, COUNTER, ALLOC, FLUSH = range(5)


def eventlog(*records, order="<", version=1, pid=77):
    """A record is its time, its kind and its payload."""
    payloads = ["H", "H", "QH", "QB", "Q", ""]
    return struct.pack(f"{order}IHH", 0xC1FC1FC1, version, 0) + b"".join(
        struct.pack(f"{order}QII{payloads[kind]}", time, pid, kind, *payload)
        for time, kind, *payload in records
    )


LIFECYCLE, BEGIN, END, GAUGE, SIZES = range(1, 6)
USER_UNIT, USER_INT, USER_BEGIN, USER_END, USER_CUSTOM = range(16, 21)


def fill_ring(records, size):
    """Writes as the runtime does, and gives the head, the tail and the words."""
    words, starts, tail = [0] * size, [], 0
    for time, kind, number, *payload in records:
        record = [(2 + len(payload)) << 54 | kind << 49 | number << 36, time, *payload]
        room = size - tail % size
        for piece in ([[room << 54] + [0] * (room - 1)] if room < len(record) else []) + [record]:
            starts.append(tail)
            words[tail % size:tail % size + len(piece)] = [word % 2**64 for word in piece]
            tail += len(piece)
    return next((start for start in starts if tail - start < size), 0), tail, words


def rings(*domains, size=1024, names=(), order="<", version=1):
    """A domain is a list of records: time, type, id and payload."""
    filled = [fill_ring(records, size) for records in domains]
    data = 64 + 80 * len(domains)
    header = [version, len(domains), 80, 8 * size, size, 64, data, data + 8 * size * len(domains)]
    return b"".join(
        [struct.pack(f"{order}8Q", *header)]
        + [struct.pack(f"{order}QQ64x", head, tail) for head, tail, _ in filled]
        + [struct.pack(f"{order}{size}Q", *words) for _, _, words in filled]
        + [b"".join(name.ljust(128, b"\0") for name in names).ljust(8192 * 128, b"\0")]
    )


class Block:
    def __init__(self, *fields, tag=0):
        self.fields, self.tag = list(fields), tag


class Int64(int):
    pass


def framed(body):
    return struct.pack(">5I", 0x8495A6BE, len(body), 0, 0, 0) + body


def marshal(value):
    body, numbers, count, pending = bytearray(), {}, 0, [value]
    while pending:
        item = pending.pop()
        if type(item) is int:
            body += struct.pack(">Bq", 3, item)
            continue
        if id(item) in numbers:
            body += struct.pack(">BI", 6, count - numbers[id(item)])
            continue
        if isinstance(item, Block):
            numbers[id(item)] = count
            body += struct.pack(">BI", 8, len(item.fields) << 10 | item.tag)
            pending += reversed(item.fields)
        elif isinstance(item, Int64):
            body += b"\x19_j\0" + struct.pack(">q", item)
        elif isinstance(item, float):
            body += struct.pack("<Bd", 12, item)
        else:
            body += struct.pack(">BI", 10, len(item)) + item
        count += 1
    return framed(bytes(body))


def linked(items):
    rest = 0
    for item in reversed(list(items)):
        rest = Block(item, rest)
    return rest


def snapshot(time, *entries, scanned=0):
    """An entry is an annotation, blocks and words."""
    words = sum(entry[2] for entry in entries)
    flat = Block(*[number for entry in entries for number in entry])
    statistics = Block(100, 20, 30, 4, 2, 16, 1, 0, 16)
    return [0, Block(time, statistics, flat, scanned or words, words, 0)]


def node(function, *fields):
    block = Block(function >> 1, 0, *fields)
    block.fields[1] = block
    return block


def cell(address, first, second, is_call=True, rest=0):
    return Block(address << 1 | is_call, first, second, 0, rest, tag=1)


def allocation(annotation, words):
    return annotation << 37, words, 0


def spacetime(moments, frames, shapes, trie, version=0):
    """`frames` gives lists of (file, line) by address, and `shapes` lists of (tag, addresses)."""
    frame_table = linked(
        Block(Int64(address), linked(Block(0, file, line, 0, 1) for file, line in locations))
        for address, locations in frames.items()
    )
    shape_table = linked(
        Block(Int64(function), linked(Block(*map(Int64, rest), tag=tag) for tag, *rest in parts))
        for function, parts in shapes.items()
    )
    first = 1 << 48 | version << 32 | 0xACE00ACE
    return b"".join(map(marshal, [first, *moments, 1, 9.0, frame_table, shape_table, 1, trie, 0]))
