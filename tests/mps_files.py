"""Builds small files of MPS telemetry. A tick is a nanosecond, unless a test says otherwise."""

import struct

ARENA = 0xA000
TRACE = 0x7000

# name: (code, layout of the parameters)
VERSION_2 = {
    "ArenaAccessBegin": (4, "QQI"),
    "ArenaAccessEnd": (5, "Q"),
    "ArenaAlloc": (6, "QQQQQ"),
    "ArenaCreateVM": (9, "QQQQQQI"),
    "ArenaDestroy": (10, "Q"),
    "ArenaFree": (12, "QQQQ"),
    "ArenaPollBegin": (13, "Q"),
    "ArenaPollEnd": (14, "QB"),
    "BufferEmpty": (19, "QQ"),
    "BufferFill": (20, "QQQQ"),
    "BufferInit": (22, "QQB"),
    "ChainCondemnAuto": (26, "QQQQQ"),
    "EventClockSync": (28, "Q"),
    "EventInit": (29, "IIIIIIQ"),
    "Intern": (33, "Q{}s"),
    "Label": (34, "QQ"),
    "LabelPointer": (35, "QQ"),
    "PauseTimeSet": (41, "Qd"),
    "PoolInit": (45, "QQQI"),
    "TraceCreate": (68, "QQI"),
    "TraceDestroy": (70, "QQ"),
    "TraceEndGen": (71, "QQQQQQdd"),
    "TraceFlipBegin": (75, "QQ"),
    "TraceFlipEnd": (76, "QQ"),
    "TraceStart": (81, "QQddQQQQQ"),
    "FromTheFuture": (200, "Q"),
}
VERSION_1 = {
    "Intern": (26, "Q{}s"),
    "Label": (27, "QQ"),
    "TraceStart": (28, "QddQQQQQ"),
    "TraceCreate": (29, "QQI"),
    "TraceDestroy": (30, "Q"),
    "PoolInitMVFF": (66, "QQQQQB"),
    "ArenaAlloc": (101, "QQQQQ"),
    "ArenaFree": (102, "QQQ"),
    "EventInit": (116, "IIIIIIQ"),
    "EventClockSync": (117, "Q"),
    "ArenaAccess": (118, "QQQI"),
    "ArenaPoll": (119, "QQB"),
}


def record(table, ticks, name, *values):
    """Padding is filled with ones, as if left over from an earlier record."""
    code, layout = table[name]
    if name == "Intern":
        layout = layout.format(len(values[1]) + 1)
    body = struct.pack("<" + layout, *values)
    body += b"\xff" * (-len(body) % 8)
    return struct.pack("<HHiQ", code, 16 + len(body), -1, ticks) + body


def batch(table, end, *events, clock=None):
    """The events are given oldest first."""
    sync = record(table, end, "EventClockSync", end // 1000 if clock is None else clock)
    return b"".join(record(table, *event) for event in reversed(events)) + sync


def start(table, version=None, width=64):
    version = version or ((2, 0, 0) if table is VERSION_2 else (1, 6, 1))
    return batch(table, 0, (0, "EventInit", *version, 136, 19, width, 1_000_000))


def collection(ticks, why, *generations):
    """Each generation is its address, and the bytes condemned, forwarded and preserved."""
    return [
        (ticks, "TraceCreate", TRACE, ARENA, why),
        *([] if why else [(ticks, "ChainCondemnAuto", ARENA, 1, TRACE, 0, 2)]),
        (ticks + 1, "TraceStart", ARENA, TRACE, 0, 0, 0, 0, 0, 0, 0),
        (ticks + 2, "TraceFlipBegin", TRACE, ARENA),
        (ticks + 12, "TraceFlipEnd", TRACE, ARENA),
        *[(ticks + 20, "TraceEndGen", ARENA, TRACE, *sizes, 0, 0) for sizes in generations],
        (ticks + 30, "TraceDestroy", ARENA, TRACE),
    ]


def life_in_version_2():
    names = [(1, b"AMCPool", 0xC1), (2, b"nursery", 0x61), (3, b"top", 0x62)]
    making = [
        (1, "ArenaCreateVM", ARENA, 0, 0, 0, 0, 0, 0),
        (2, "PauseTimeSet", ARENA, 0.25),
        *[(3, "Intern", number, text) for number, text, _ in names],
        *[(3, "LabelPointer", address, number) for number, _, address in names],
        (4, "PoolInit", 0xB1, ARENA, 0xC1, 0),
        (4, "PoolInit", 0xB2, ARENA, 0xC1, 1),
        (5, "Intern", 4, b"caf\xe9"),
        (5, "Label", 0xB2, 4),
        (6, "Intern", 5, b"never used"),
        (10, "ArenaAlloc", ARENA, 0, 0x10000, 8192, 0xB1),
        (11, "ArenaAlloc", ARENA, 0, 0x20000, 4096, 0xB2),
        (20, "BufferInit", 0xF1, 0xB1, 1),
        (21, "BufferFill", 0xF1, 16, 0, 4096),
        (22, "BufferEmpty", 0xF1, 96),
        (23, "BufferInit", 0xF1, 0xB1, 0),
        (24, "BufferFill", 0xF1, 16, 0, 4096),
        (100, "ArenaPollBegin", ARENA),
        (200, "ArenaPollEnd", ARENA, 0),
        (900, "ArenaPollBegin", ARENA),
    ]
    working = [
        *collection(1100, 0, (0x61, 1000, 200, 50)),
        (1200, "ArenaFree", ARENA, 0x10000, 4096, 0xB1),
        (1400, "ArenaPollEnd", ARENA, 1),
        (1500, "ArenaAccessBegin", ARENA, 0, 1),
        (1570, "ArenaAccessEnd", ARENA),
        (1600, "TraceCreate", TRACE, ARENA, 5),
        (1601, "TraceDestroy", ARENA, TRACE),
        *collection(1700, 4, (0x61, 1000, 500, 0), (0x62, 400, 0, 400)),
    ]
    return [
        start(VERSION_2),
        batch(VERSION_2, 1000, *making),
        batch(VERSION_2, 2000, *working),
        batch(VERSION_2, 3000, (2500, "ArenaDestroy", ARENA)),
    ]


def life_in_version_1():
    events = [
        (1, "Intern", 1, b"first"),
        (1, "Intern", 2, b"second"),
        (2, "Label", 0xB1, 1),
        (2, "Label", 0xB2, 2),
        (3, "PoolInitMVFF", 0xB1, ARENA, 0, 0, 8, 0b11111010),
        (10, "ArenaAlloc", ARENA, 0, 1000, 300, 0xB1),
        (11, "ArenaAlloc", ARENA, 0, 1300, 200, 0xB2),
        (12, "ArenaFree", ARENA, 1250, 70),
        (13, "ArenaFree", ARENA, 1100, 10),
        (100, "ArenaPoll", ARENA, 7, 0b11111110),
        (110, "ArenaPoll", ARENA, 7, 0b11111110),
        (200, "ArenaPoll", ARENA, 7, 0b11111110),
        (210, "TraceCreate", TRACE, ARENA, 1),
        (220, "TraceStart", TRACE, 0, 0, 0, 0, 0, 0, 0),
        (230, "TraceDestroy", TRACE),
        (240, "ArenaPoll", ARENA, 7, 1),
        (300, "ArenaAccess", ARENA, 1, 0, 1),
        (400, "ArenaAccess", ARENA, 2, 0, 1),
        (405, "ArenaAccess", ARENA, 2, 0, 1),
    ]
    return [start(VERSION_1), batch(VERSION_1, 1000, *events)]
