"""Finds the shortest way through a function of x86-64 code."""

import re
from collections import deque
from dataclasses import dataclass
from pathlib import Path

from harness.process import BenchError, run


@dataclass(frozen=True)
class Instruction:
    address: int
    name: str
    operands: str

    @property
    def is_padding(self) -> bool:
        return self.name.startswith(("nop", "endbr"))

    @property
    def is_branch(self) -> bool:
        return self.name.startswith(("j", "call"))

    @property
    def uses_memory(self) -> bool:
        addressed = "[" in self.operands and self.name != "lea"
        return addressed or self.name.startswith(("push", "pop"))

    @property
    def is_load(self) -> bool:
        destination = self.operands.split(",")[0]
        only_reads = "[" not in destination or self.name in ("cmp", "test")
        return "[" in self.operands and self.uses_memory and only_reads


def disassemble(binary: Path, function: str) -> list[Instruction]:
    options = ["--no-show-raw-insn", "--disassembler-options=intel", f"--disassemble={function}"]
    listing = run(["objdump", *options, binary]).output
    found = re.findall(r"^ *([0-9a-f]+):\t(\S+) *([^#<\n]*)", listing, re.MULTILINE)
    if not found:
        raise BenchError(f"{binary} has no function {function}")
    return [Instruction(int(address, 16), name, rest.strip()) for address, name, rest in found]


def shortest_path(code: list[Instruction]) -> list[Instruction]:
    """The instructions on the shortest way from the entry to a return, without the return."""
    index_at = {f"{instruction.address:x}": index for index, instruction in enumerate(code)}
    paths = deque([[0]])
    seen = {0}
    while paths:
        *before, last = path = paths.popleft()
        if code[last].name == "ret":
            return [code[index] for index in before if not code[index].is_padding]
        following = [] if code[last].name == "jmp" else [last + 1]
        if code[last].name.startswith("j") and code[last].operands in index_at:
            following.append(index_at[code[last].operands])
        for index in following:
            if index < len(code) and index not in seen:
                seen.add(index)
                paths.append([*path, index])
    raise BenchError("the function never returns")
