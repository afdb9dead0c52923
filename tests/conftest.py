"""Fixtures that use the built product as a user would."""

import json
import os
import subprocess
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("TEST_BUILD", ROOT / "build" / "default")).resolve()
SANITIZE = os.environ.get("TEST_SANITIZE", "")
# A library for another platform is tested beside this machine's command, which reads its traces.
LIBRARIES = Path(os.environ.get("TEST_LIBRARY_BUILD") or BUILD).resolve() / "lib"
EMULATOR = os.environ.get("TEST_EMULATOR", "")
POINTER_BITS = int(os.environ.get("TEST_POINTER_BITS") or 64)
TIMEOUT = 120
# For a host that forks. A child can inherit ASan's own lock from the writer thread, and then hangs.
FORKING = {"TICKMARK_WRITER": 0} if SANITIZE else {}

pytest.register_assert_rewrite("scenarios")


def pytest_runtest_setup(item):
    for marker in item.iter_markers("unsanitized"):
        if SANITIZE:
            pytest.skip(f"not under sanitizers: {marker.args[0]}")


def environment(**settings):
    """The test's environment, with no tickmark setting but those given."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("TICKMARK_")}
    return kept | {name: str(value) for name, value in settings.items()}


class Tickmark:
    """The command."""

    path = BUILD / "bin" / "tickmark"

    def __call__(self, *arguments, env=None, **options):
        options = {"capture_output": True, "text": True, "timeout": TIMEOUT} | options
        command = [self.path, *map(str, arguments)]
        return subprocess.run(command, env=environment(**(env or {})), **options)

    def output(self, *arguments):
        result = self(*arguments)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def json(self, command, *arguments):
        return json.loads(self.output(command, "--json", *arguments))

    def report(self, *arguments):
        return self.json("report", *arguments)

    def dump(self, trace, *filters):
        lines = self.output("dump", trace, "--json", *filters).split("\n")[:-1]
        return json.loads(f"[{','.join(lines)}]")


@pytest.fixture(scope="session")
def tickmark():
    return Tickmark()


def emulated(program):
    """A script that stands in for a program of another architecture."""
    script = program.with_suffix(".sh")
    script.write_text(f'#!/bin/sh\nexec {EMULATOR} "{program}" "$@"\n')
    script.chmod(0o755)
    return script


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    """build(name, *flags, link=...) compiles tests/programs/NAME.c, once for each set of flags."""
    built = {}
    libraries = {
        "shared": [f"-L{LIBRARIES}", "-ltickmark", f"-Wl,-rpath,{LIBRARIES}"],
        "static": [LIBRARIES / "libtickmark.a"],
        None: [],
    }

    def compile_program(name, *flags, link="shared"):
        key = (name, flags, link)
        if key not in built:
            output = tmp_path_factory.mktemp("program") / name
            sanitize = [f"-fsanitize={SANITIZE}", "-fno-sanitize-recover=all"] if SANITIZE else []
            subprocess.run(
                [os.environ.get("CC", "cc"), "-std=c11", "-D_GNU_SOURCE", "-O2", "-g", "-pthread"]
                + ["-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{ROOT}/include", *sanitize]
                + [ROOT / "tests" / "programs" / f"{name}.c", "-o", output, *flags]
                + libraries[link],
                check=True,
            )
            built[key] = emulated(output) if EMULATOR and "-shared" not in flags else output
        return built[key]

    return compile_program


@pytest.fixture(scope="session")
def native(tmp_path_factory):
    """native(source, *flags) compiles a file of tests/programs, or any other, unsanitized."""

    @cache
    def compile_program(source, *flags):
        source = ROOT / "tests" / "programs" / source
        output = tmp_path_factory.mktemp("native") / source.stem
        c = [os.environ.get("CC") or "cc", "-std=c11", "-D_GNU_SOURCE"]
        compiler = c if source.suffix == ".c" else ["g++", "-std=c++17"]
        options = ["-O2", "-g", "-pthread", "-Wall", "-Werror", f"-I{ROOT}/include"]
        subprocess.run([*compiler, *options, source, "-o", output, *flags], check=True)
        return output

    return compile_program


@pytest.fixture
def trace(tmp_path):
    """A path where there is no file yet."""
    return tmp_path / "trace.tmk"


@pytest.fixture
def report(tickmark, trace):
    """report(content) is the report of a file that holds these bytes."""

    def read(content):
        trace.write_bytes(content)
        return tickmark.report(trace)

    return read


@pytest.fixture
def record(tmp_path):
    """record(program, *arguments, **settings) runs a program to success, and gives its trace."""

    def run_program(program, *arguments, **settings):
        trace = tmp_path / "trace.tmk"
        result = subprocess.run(
            [program, *map(str, arguments)],
            env=environment(**({"TICKMARK_OUTPUT": trace} | settings)),
            capture_output=True,
            text=True,
            timeout=TIMEOUT,
        )
        assert result.returncode == 0, result.stderr
        return trace

    return run_program
