"""What is emitted is what is read, for programs with random declarations and values."""

import random
import string
import struct

import pytest
from conftest import POINTER_BITS
from scenarios import SETTINGS, whole_report

WIDTHS = {"u32": 32, "u64": 64, "bytes": 64, "ptr": POINTER_BITS, "addr": POINTER_BITS}
TYPES = [*WIDTHS, "i64", "f64", "bool", "str", "chars", "interned", "enum"]
ARGUMENTS = {
    "ptr": "(const void *)(uintptr_t){}.word",
    "addr": "(uintptr_t){}.word",
    "u32": "(uint32_t){}.word",
    "i64": "(int64_t){}.word",
    "f64": "real({}.word)",
    "str": "{}.text",
    "chars": "tmk_chars({0}.text, (size_t){0}.word)",
    "interned": "tmk_intern({}.text)",
}
PROGRAM = string.Template(
    """#include <string.h>
#include <tickmark.h>
$declarations
static const struct { uint64_t word; const char *text; } cells[] = {$cells};
static const unsigned char order[] = {$order};
double real(uint64_t word) { double value; return *(double *)memcpy(&value, &word, 8); }
int main(void) {
    if (tmk_start(NULL)) return 1;
    for (size_t index = 0, at = 0; index < sizeof order; index++) switch (order[index]) {$cases}
}
"""
)


def literal(text):
    return "0" if text is None else '"' + "".join(f"\\{byte:o}" for byte in text.encode()) + '"'


def names(chance, count):
    """Distinct identifiers, which no macro or keyword can equal."""
    letters = string.ascii_letters + string.digits + "_"
    stems = ("".join(chance.choices(letters, k=chance.randrange(20))) for _ in range(count))
    return [f"x{index}_{stem}" for index, stem in enumerate(stems)]


def text(chance, extra=""):
    length = chance.choice([0, 1, 7, 8, 9, chance.randrange(40), chance.randrange(200)])
    return "".join(chance.choices("ab ,()\t\n\"\\%\x1b\x7fé€𝄞" + extra, k=length))


class Field:
    """Its words are constant, rise in steps, or are noise, as each is packed in its own way."""

    def __init__(self, chance, name):
        self.name, self.type, self.chance = name, chance.choice(TYPES), chance
        self.choices = names(chance, chance.randint(1, 9))
        self.word, self.stride = chance.getrandbits(64), chance.choice([0, 0, 1, 16, -4096])
        self.noise_bits, self.shift = chance.choice([0, chance.randint(1, 64)]), chance.randrange(5)

    def declaration(self):
        choices = f"({', '.join(self.choices)})" if self.type == "enum" else ""
        return f", ({self.type}{choices}, {self.name})"

    def next_word(self):
        self.word += self.stride
        noise_bits = 64 if self.chance.random() < 0.02 else self.noise_bits
        return (self.word + (self.chance.getrandbits(noise_bits) << self.shift)) % 2**64

    def next_value(self):
        """The word and text of a cell, and what a dump shows for them."""
        word = self.next_word()
        if self.type in WIDTHS:
            word %= 2 ** WIDTHS[self.type]
            return word, None, hex(word) if self.type in ("ptr", "addr") else word
        if self.type == "f64":
            word ^= (word >> 52 & 0x7FF == 0x7FF) << 52  # keeps it finite
        if self.type in ("i64", "f64"):
            form = "q" if self.type == "i64" else "d"
            return word, None, struct.unpack(form, struct.pack("Q", word))[0]
        if self.type in ("bool", "enum"):
            shown = self.choices if self.type == "enum" else [False, True]
            return word % len(shown), None, shown[word % len(shown)]
        if self.chance.random() < 0.1:
            return 0, None, None
        value = text(self.chance, "\0" if self.type == "chars" else "")
        return len(value.encode()), value, value


def generate(seed):
    """Gives the source of a program, and the name and fields of each event that it emits."""
    chance = random.Random(seed)
    sizes = [0, 16, *(chance.randint(1, 16) for _ in range(4))]
    events = [
        (name, [Field(chance, each) for each in names(chance, size)])
        for name, size in zip(names(chance, len(sizes)), sizes)
    ]
    declarations, cases, order, cells, expected = [], [], [], [], []
    for number, (name, fields) in enumerate(events):
        listed = "".join(field.declaration() for field in fields)
        declarations.append(f"TMK_EVENT({name}, kind{number}, {literal(text(chance))}{listed})")
        arguments = "".join(
            ", " + ARGUMENTS.get(field.type, "{}.word").format(f"cells[at + {index}]")
            for index, field in enumerate(fields)
        )
        emit = chance.choice(["TMK_EMIT", "TMK_EMIT_UNTIMED"])
        cases.append(f"case {number}: {emit}({name}{arguments}); at += {len(fields)}; break;")
    while len(order) < 700:
        order += [chance.randrange(len(events))] * chance.choice([1, 1, 2, 70])
    for name, fields in (events[number] for number in order):
        values = [field.next_value() for field in fields]
        cells += [f"{{{word}u, {literal(value)}}}," for word, value, _ in values]
        expected.append((name, [(field.name, value[2]) for field, value in zip(fields, values)]))
    parts = {"declarations": declarations, "cases": cases, "cells": cells}
    parts["order"] = [f"{number}," for number in order]
    return PROGRAM.substitute({key: "\n".join(parts[key]) for key in parts}), expected


def check_a_schema(build, record, tickmark, folder, seed):
    source, expected = generate(seed)
    (folder / f"schema{seed}.h").write_text(source)
    program = build("generated", "-O0", "-g0", f'-DGENERATED="{folder}/schema{seed}.h"')
    for mode in ("default", "flight"):
        trace = record(program, **SETTINGS[mode])
        events = [each for each in tickmark.dump(trace) if "role" not in each]
        assert [(each["name"], list(each["fields"].items())) for each in events] == expected
        assert whole_report(tickmark, trace)["events"] == len(expected)
        trace.unlink()


@pytest.mark.parametrize("seed", range(4))
def test_a_random_schema_is_read_as_it_was_emitted(build, record, tickmark, tmp_path, seed):
    check_a_schema(build, record, tickmark, tmp_path, seed)
