"""The ready-made counters for abstract machines."""

import re

import pytest
from conftest import ROOT
from scenarios import whole_report
from test_header import LIBRARY, STRICT, compile_text, each_compiler

pytestmark = pytest.mark.unsanitized("these tests choose their own compilers")

HEADER = (ROOT / "include" / "tickmark" / "machine.h").read_text()
DECLARED = re.findall(r"(?m)^TMK_(\w+)\((\w+),", HEADER)
USES = {
    "COUNTER_IN": "TMK_ADD({name}, {amount});",
    "TOTAL": "TMK_OBSERVE({name}, {amount});",
    "HISTOGRAM": "TMK_OBSERVE({name}, {amount});",
    "ALLOCATION_CLASS": "TMK_CLASS_ALLOCATE({name}, 1, {amount} - 1, 0);",
}
AMOUNTS = {name: amount for amount, (_, name) in enumerate(DECLARED, 1)}
PROGRAM = "\n".join(
    ["#include <tickmark.h>", "#include <tickmark/machine.h>", "int main(void) { tmk_start(NULL);"]
    + [USES[form].format(name=name, amount=AMOUNTS[name]) for form, name in DECLARED]
    + ["}\n"]
)


@each_compiler
def test_each_counter_counts_by_itself(compiler, tickmark, record, tmp_path):
    result = compile_text(compiler, PROGRAM, *STRICT, "-O1", "-o", tmp_path / "program", *LIBRARY)
    assert result.stderr == ""
    counters = whole_report(tickmark, record(tmp_path / "program"))["counters"]
    assert {name: counter["sum"] for name, counter in counters.items()} == AMOUNTS
    assert AMOUNTS and all(name.startswith("machine_") for name in AMOUNTS)


@each_compiler
def test_level_0_leaves_nothing(compiler, tmp_path):
    program = tmp_path / "program"
    assert compile_text(compiler, PROGRAM, *STRICT, "-DTMK_LEVEL=0", "-o", program).stderr == ""
    assert not re.search(rb"machine_|tmk_", program.read_bytes())


def test_the_main_header_leaves_them_out():
    assert "machine_" not in compile_text("gcc", "#include <tickmark.h>", "-E").stdout
