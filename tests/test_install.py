"""What `cmake --install` leaves, and the ways in which a program links to it."""

import re

import pytest
from conftest import BUILD, ROOT
from scenarios import run, whole_report

pytestmark = pytest.mark.unsanitized("a sanitized library needs its sanitizer")

WHOLE_API = ROOT / "tests" / "programs" / "whole_api.c"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation that was moved afterwards, as packages are."""
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "staged")
    return (folder / "staged").rename(folder / "moved")


def test_the_installed_command_reads_what_pkg_config_links(prefix, record, tmp_path):
    flags = run(
        "pkg-config", "--cflags", "--libs", "tickmark", PKG_CONFIG_PATH=prefix / "lib/pkgconfig"
    )
    run("cc", WHOLE_API, "-o", tmp_path / "program", *flags.stdout.split())
    trace = record(tmp_path / "program", LD_LIBRARY_PATH=prefix / "lib")
    assert "zebra_numbers" in run(prefix / "bin" / "tickmark", "report", trace).stdout


def test_the_cmake_package_has_both_libraries(prefix, tickmark, record, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        f"""cmake_minimum_required(VERSION 3.20)
        project(host C)
        find_package(tickmark 0.1 REQUIRED)
        foreach(form tickmark static)
            add_executable(with_${{form}} "{WHOLE_API}")
            target_link_libraries(with_${{form}} tickmark::${{form}})
        endforeach()
        """
    )
    output = tmp_path / "build"
    run("cmake", "-S", tmp_path, "-B", output, "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", output)
    for program, shared in [("with_tickmark", True), ("with_static", False)]:
        assert ("libtickmark.so" in run("readelf", "-d", output / program).stdout) == shared
        assert whole_report(tickmark, record(output / program))["events"] == 3


def test_the_library_needs_only_libc(prefix):
    dynamic = run("readelf", "-d", prefix / "lib" / "libtickmark.so").stdout
    needed = set(re.findall(r"NEEDED.*\[(?:lib)?(c|ld|\w+)[-.]", dynamic))
    assert {"c"} <= needed <= {"c", "pthread", "ld"}


@pytest.mark.parametrize("library, table", [("libtickmark.so", "-D"), ("libtickmark.a", "-g")])
def test_no_symbol_can_clash_with_the_hosts(prefix, library, table):
    names = run("nm", table, "--defined-only", "-j", prefix / "lib" / library).stdout.split()
    assert "tmk_start" in names
    assert [name for name in names if not name.startswith("tmk_") and not name.endswith(":")] == []


def test_the_library_neither_allocates_nor_prints_nor_aborts_through_libc(prefix):
    """A host may be an allocator, or may be stopped while it holds a lock of libc's."""
    names = run("nm", "-D", "--undefined-only", "-j", prefix / "lib" / "libtickmark.so").stdout
    unsafe = r"(?m)^_*(\w*alloc|free|strdup|v?f?printf|f?puts|fwrite|abort|assert_fail|raise)@"
    assert "mmap" in names
    assert re.findall(unsafe, names) == []
