"""Builds small files in GHC's formats."""

import struct

VARIES = 0xFFFF
NO_CAP = 0xFFFF
END = b"\xff\xff"

# Each event's id, and the layout of its payload; None if its size varies.
EVENTS = {
    "CREATE_THREAD": (0, "I"),
    "STOP_THREAD": (2, "IHI"),
    "GC_START": (9, ""),
    "GC_END": (10, ""),
    "REQUEST_SEQ_GC": (11, ""),
    "REQUEST_PAR_GC": (12, ""),
    "BLOCK_MARKER": (18, "IQH"),
    "USER_MSG": (19, None),
    "GC_IDLE": (20, ""),
    "PROGRAM_ARGS": (30, None),
    "OSPROCESS_PID": (32, "II"),
    "SPARK_COUNTERS": (34, "7Q"),
    "THREAD_LABEL": (44, None),
    "HEAP_ALLOCATED": (49, "IQ"),
    "HEAP_SIZE": (50, "IQ"),
    "HEAP_LIVE": (51, "IQ"),
    "GC_STATS_GHC": (53, "IHQQQIQQQ"),
    "USER_MARKER": (58, None),
    "HEAP_PROF_COST_CENTRE": (161, None),
    "HEAP_PROF_SAMPLE_BEGIN": (162, "Q"),
    "HEAP_PROF_SAMPLE_COST_CENTRE": (163, None),
    "HEAP_PROF_SAMPLE_STRING": (164, None),
    "HEAP_PROF_SAMPLE_END": (165, "Q"),
    "HEAP_BIO_PROF_SAMPLE_BEGIN": (166, "QQ"),
    "IPE": (169, None),
    "CONC_MARK_BEGIN": (200, ""),
    "CONC_MARK_END": (201, "I"),
    "CONC_SYNC_BEGIN": (202, ""),
    "CONC_SYNC_END": (203, ""),
    "NONMOVING_HEAP_CENSUS": (207, "HIII"),
    "TICKY_COUNTER_DEF": (210, None),
    "TICKY_COUNTER_SAMPLE": (211, "4Q"),
}


def pack(layout, *values):
    return struct.pack(">" + layout, *values)


class Eventlog:
    """One version of the format: `changes` add or replace events, or with None remove them."""

    def __init__(self, **changes):
        self.events = {name: event for name, event in (EVENTS | changes).items() if event}

    def header(self):
        types = b""
        for name, (number, layout) in self.events.items():
            size = VARIES if layout is None else struct.calcsize(">" + layout)
            types += b"etb\0" + pack("HHI", number, size, len(name)) + name.encode()
            types += pack("I", 0) + b"ete\0"
        return b"hdrbhetb" + types + b"hetehdredatb"

    def event(self, name, time, *values):
        number, layout = self.events[name]
        if layout is None:
            payload = b"".join(values)
            return pack("HQH", number, time, len(payload)) + payload
        return pack("HQ" + layout, number, time, *values)

    def block(self, cap, *events):
        """An event is bytes, or the arguments of `event`."""
        body = b"".join(each if isinstance(each, bytes) else self.event(*each) for each in events)
        return self.event("BLOCK_MARKER", 0, 24 + len(body), 0, cap) + body

    def file(self, *blocks):
        return self.header() + b"".join(blocks) + END


def statistics(time, generation, copied):
    return ("GC_STATS_GHC", time, 0, generation, copied, 8, 16, 2, 0, 0, 0)


def band(time, name, size):
    return ("HEAP_PROF_SAMPLE_STRING", time, pack("BQ", 0, size), name, b"\0")


def stack(time, size, *centres):
    layout = f"BQB{len(centres)}I"
    return ("HEAP_PROF_SAMPLE_COST_CENTRE", time, pack(layout, 0, size, len(centres), *centres))


def two_collections():
    """Cap 0 leads one, which spans two blocks, and cap 1 the other."""
    log = Eventlog()
    return log.file(
        log.block(0, ("CREATE_THREAD", 50, 1), ("GC_START", 100), ("HEAP_ALLOCATED", 150, 0, 1000)),
        log.block(
            1,
            ("GC_START", 90),
            ("HEAP_ALLOCATED", 151, 0, 200),
            ("GC_END", 260),
            ("USER_MSG", 300, b"caf\xc3\xa9"),
            ("GC_START", 1000),
            ("HEAP_ALLOCATED", 1400, 0, 700),
            statistics(1510, 1, 40),
            ("GC_END", 1500),
            ("HEAP_LIVE", 1511, 0, 333),
            ("HEAP_SIZE", 1512, 0, 8192),
            ("SPARK_COUNTERS", 1600, 5, 0, 0, 4, 0, 0, 1),
        ),
        log.block(1),
        log.block(
            0,
            statistics(210, 0, 2),
            ("GC_END", 200),
            ("HEAP_SIZE", 211, 0, 4096),
            ("USER_MARKER", 400, b"half"),
            ("THREAD_LABEL", 410, pack("I", 1), b"main"),
            ("HEAP_ALLOCATED", 1399, 0, 3000),
            ("SPARK_COUNTERS", 1601, 2, 0, 0, 1, 0, 1, 0),
            ("HEAP_ALLOCATED", 2000, 0, 3010),
        ),
        log.block(
            NO_CAP, ("PROGRAM_ARGS", 1, pack("I", 0), b"./a\0b\0"), ("OSPROCESS_PID", 2, 0, 77)
        ),
    )


def profiled():
    """Has each kind of heap sample, non-moving phases and ticky counters."""
    log = Eventlog()
    return log.file(
        log.block(
            NO_CAP,
            ("HEAP_PROF_COST_CENTRE", 1, pack("I", 1), b"main\0Main\0A.hs:(3,1)-(9,2)\0\0"),
            ("HEAP_PROF_COST_CENTRE", 2, pack("I", 2), b"grow\0Tree\0T.hs:12:1-8\0\0"),
            ("IPE", 3, pack("Q", 0xABC), b"sat_info\x0015\0Tree\0leaf\0Tree\0T.hs:20:5\0"),
            ("HEAP_PROF_SAMPLE_BEGIN", 100, 0),
            stack(101, 600, 2, 1),
            stack(102, 50, 1),
            stack(103, 7),
            band(104, b"0xabc", 100),
            ("HEAP_PROF_SAMPLE_END", 105, 0),
            ("CONC_MARK_BEGIN", 200),
            ("CONC_MARK_END", 250, 9),
            ("CONC_SYNC_BEGIN", 300),
            ("CONC_SYNC_BEGIN", 301),
            ("CONC_SYNC_END", 320),
            ("CONC_SYNC_END", 330),
            ("TICKY_COUNTER_SAMPLE", 400, 1, 10, 80, 16),
            ("TICKY_COUNTER_SAMPLE", 401, 1, 5, 40, 8),
            ("HEAP_BIO_PROF_SAMPLE_BEGIN", 900, 1, 150),
            band(901, b"LAG", 30),
            band(902, b"LAG", 12),
            ("TICKY_COUNTER_DEF", 950, pack("QH", 1, 1), b"i\0go{v s1} (Main)\0"),
            ("TICKY_COUNTER_DEF", 951, pack("QH", 2, 0), b"\0idle\0", pack("Q", 16), b"{}\0"),
        )
    )


HEAP_PROFILE = b'''JOB "prog ""x"" +RTS -hc"
DATE "Thu Jan  1 00:00 1970"
SAMPLE_UNIT "seconds"
VALUE_UNIT "bytes"
BEGIN_SAMPLE 0.00
END_SAMPLE 0.00
BEGIN_SAMPLE 0.25
(,)\t100
END_SAMPLE of\ta band\t20
(,)\t3
END_SAMPLE 0.25
MARK 0.5
BEGIN_SAMPLE 1.000001
(,)\t40
VOID\t0
END_SAMPLE 1.000001
BEGIN_SAMPLE 1.5
END_SAMPLE 1.5
'''


def ticky(rows, recent=False, command="'./prog' 'a b' +RTS '-r' \n"):
    """A row is entries, bytes allocated by and for the closure, kinds and a name."""
    width, kinds_width = (12, 60) if recent else (11, 20)
    heading = "    Entries      Alloc    Alloc'd  Non-void Arguments"
    lines = [command, "STACK USAGE:", "", "ENTERS: 9  of which 9 (100.0%) direct", ""]
    if rows:
        lines += ["The following table is explained by the wiki", "", "*" * 50, ""]
    lines += [heading.ljust(101 if recent else 59) + "STG Name", "-" * 80]
    for entries, alloc, allocd, kinds, name in rows:
        numbers = f"{entries:11}{alloc:{width}}{allocd:{width}} {len(kinds):3}"
        lines.append(f"{numbers} {kinds[:kinds_width]:{kinds_width}} {name}")
    counters = [(4096, "ALLOC_HEAP_tot"), (6, "ENT_DYN_THK_MANY_ctr"), (3, "ENT_PAP_ctr")]
    counters += [(0, "E!NT_PERM_IND_ctr requires +RTS -Z")]
    counters += [(count, f"RET_NEW_hst_{index}") for index, count in enumerate([1, 0, 5])]
    counters += [(2, "GC_FAILED_PROMOTION_ctr")]
    lines += ["", "*" * 50, *(f"{count:11} {name}" for count, name in counters), ""]
    return "\n".join(lines).encode()


TICKY = ticky([(7, 48, 0, "iL", "go{v s1} (Main) (fun) in r2"), (0, 0, 16, "", "Main.x{v r2}")])
