"""Each way of getting tickmark, used from outside the checkout."""

import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from conftest import BUILD, ROOT
from scenarios import later_traces, run, whole_report

pytestmark = pytest.mark.unsanitized("a sanitized library needs its sanitizer")

PROGRAMS = ROOT / "tests" / "programs"
WHOLE_API = PROGRAMS / "whole_api.c"
STRICT = "-Wall -Wextra -Wpedantic -Wshadow -Werror".split()


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation that was moved afterwards, as packages are."""
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "staged")
    return (folder / "staged").rename(folder / "moved")


@pytest.fixture(scope="module")
def amalgamation(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vendor")
    run(sys.executable, ROOT / "scripts" / "amalgamate.py", folder)
    assert sorted(file.name for file in folder.iterdir()) == ["tickmark.c", "tickmark.h"]
    # Two files' static variables of one name would become one, with only this warning to show it.
    flags = ["-std=c11", "-O1", "-fPIC", "-Wredundant-decls", *STRICT]
    run("gcc", *flags, "-c", folder / "tickmark.c", "-o", folder / "tickmark.o")
    return folder


@pytest.fixture
def small_checkout():
    """The Makefile, with a project that takes no time to build, where other users can reach it."""
    with tempfile.TemporaryDirectory() as name:
        shutil.copy(ROOT / "Makefile", name)
        shutil.copytree(ROOT / "scripts", Path(name, "scripts"))
        Path(name, "CMakeLists.txt").write_text(
            """cmake_minimum_required(VERSION 3.20)
            project(small NONE)
            install(FILES Makefile DESTINATION folder)
            set(CPACK_GENERATOR DEB)
            set(CPACK_PACKAGE_CONTACT nobody)
            include(CPack)
            """
        )
        yield Path(name)


def check_the_main_jobs(prefix, folder):
    """Both need an adapter, and the page needs nothing from the build."""
    command, here = prefix / "bin" / "tickmark", {"cwd": folder}
    guile = run(command, "run", "--", "guile-3.0", "-c", "(gc)", options=here)
    assert "explicit" in guile.stderr
    assert "Allocated" in run(command, "run", "--heap", "--", "ls", options=here).stderr
    run(command, "report", "tickmark.tmk", "--html", "page.html", options=here, PATH="")
    assert "uPlot" in (folder / "page.html").read_text()


def build_with_cmake(folder, finding, *options, **settings):
    (folder / "CMakeLists.txt").write_text(
        f"""cmake_minimum_required(VERSION 3.20)
        project(host C)
        {finding}
        foreach(form tickmark static)
            add_executable(with_${{form}} "{WHOLE_API}")
            target_link_libraries(with_${{form}} tickmark::${{form}})
        endforeach()
        """
    )
    run("cmake", "-S", folder, "-B", folder / "build", "-GNinja", *options, **settings)
    run("cmake", "--build", folder / "build")
    programs = [folder / "build" / "with_tickmark", folder / "build" / "with_static"]
    assert [needs_shared_library(program) for program in programs] == [True, False]
    return programs


def needs_shared_library(program):
    return "[libtickmark.so.0]" in run("readelf", "-d", program).stdout


def test_a_moved_installation_does_the_main_jobs(prefix, tmp_path):
    check_the_main_jobs(prefix, tmp_path)


def test_the_debian_package_does_the_main_jobs(tmp_path):
    packing = run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    assert "Warning" not in packing.stderr
    [package] = tmp_path.glob("tickmark_*.deb")
    assert run("dpkg-deb", "--info", package, "shlibs").stdout.startswith("libtickmark 0 tickmark ")
    assert "libglib2.0-0" in run("dpkg-deb", "--field", package, "Depends").stdout
    run("dpkg-deb", "--extract", package, tmp_path / "root")
    check_the_main_jobs(tmp_path / "root" / "usr", tmp_path)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can stand in for sudo")
def test_installing_under_sudo_leaves_the_build_to_its_user(small_checkout, tmp_path):
    run("chown", "-R", "nobody", small_checkout)
    run("make", "-C", small_checkout, "install", f"PREFIX={tmp_path}", SUDO_USER="nobody")
    assert (tmp_path / "folder" / "Makefile").owner() == "root"
    assert {path.owner() for path in small_checkout.rglob("*")} == {"nobody"}


def test_a_strict_umask_closes_no_installed_folder(small_checkout, tmp_path):
    command = ["make", "-C", small_checkout, "install", "deb", f"PREFIX={tmp_path}"]
    run(*command, options={"umask": 0o077})
    run("dpkg-deb", "--extract", *small_checkout.glob("build/*.deb"), tmp_path)
    for prefix in (tmp_path, tmp_path / "usr"):
        assert (prefix / "folder").stat().st_mode & 0o777 == 0o755


@pytest.mark.parametrize("static", [[], ["-static"]], ids=["shared", "static"])
def test_the_installed_command_reads_what_pkg_config_links(prefix, record, tmp_path, static):
    query = ["pkg-config", "--cflags", "--libs", *["--static"] * len(static), "tickmark"]
    flags = run(*query, PKG_CONFIG_PATH=prefix / "lib/pkgconfig").stdout.split()
    run("cc", *static, WHOLE_API, "-o", tmp_path / "program", *flags)
    assert needs_shared_library(tmp_path / "program") == (not static)
    trace = record(tmp_path / "program", LD_LIBRARY_PATH=prefix / "lib")
    assert "zebra_numbers" in run(prefix / "bin" / "tickmark", "report", trace).stdout


def test_the_cmake_package_has_both_libraries(prefix, tickmark, record, tmp_path):
    finding = "find_package(tickmark 0.1 REQUIRED)"
    for program in build_with_cmake(tmp_path, finding, f"-DCMAKE_PREFIX_PATH={prefix}"):
        assert whole_report(tickmark, record(program))["events"] == 3


def test_fetch_content_builds_the_library_and_looks_for_nothing_else(tickmark, record, tmp_path):
    repository = tmp_path / "repository"
    for folder in ("cmake", "include", "src"):
        shutil.copytree(ROOT / folder, repository / folder)
    shutil.copy(ROOT / "CMakeLists.txt", repository)
    author = ["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgSign=false"]
    for step in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Copy"]):
        run("git", "-C", repository, *author, *step)
    finding = f"""include(FetchContent)
        FetchContent_Declare(tickmark GIT_REPOSITORY {repository.as_uri()} GIT_TAG main)
        FetchContent_MakeAvailable(tickmark)"""
    nothing = [f"-DCMAKE_FIND_ROOT_PATH_MODE_{kind}=ONLY" for kind in ("LIBRARY", "INCLUDE")]
    nothing += [f"-DCMAKE_FIND_ROOT_PATH={tmp_path}", "-DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON"]
    for program in build_with_cmake(tmp_path, finding, *nothing):
        assert whole_report(tickmark, record(program))["events"] == 3


def test_the_amalgamation_records(amalgamation, tickmark, record, tmp_path):
    run("clang", "-std=c11", *STRICT, "-fsyntax-only", amalgamation / "tickmark.c")
    program = tmp_path / "program"
    run("cc", f"-I{amalgamation}", WHOLE_API, amalgamation / "tickmark.o", "-o", program)
    assert whole_report(tickmark, record(program))["events"] == 3


def test_the_machine_header_can_join_the_amalgamation(amalgamation):
    header = ROOT / "include" / "tickmark" / "machine.h"
    run("cc", "-fsyntax-only", f"-I{amalgamation}", "-xc", header)


def test_two_libraries_that_each_vendor_it_stay_apart(amalgamation, tickmark, record, tmp_path):
    libraries = [tmp_path / "libfirst.so", tmp_path / "libsecond.so"]
    for library in libraries:
        inputs = [WHOLE_API, amalgamation / "tickmark.o"]
        renaming = [f"-Dmain={library.stem}", f"-Dallocate={library.stem}_allocate"]
        run("cc", "-shared", "-fPIC", f"-I{amalgamation}", *renaming, *inputs, "-o", library)
        assert " tmk_" not in run("nm", "-D", "--defined-only", library).stdout
    source = tmp_path / "host.c"
    source.write_text("int libfirst(), libsecond(); int main() {return libfirst() | libsecond();}")
    run("cc", source, *libraries, "-o", tmp_path / "host")
    trace = record(tmp_path / "host")
    traces = [trace, *later_traces(trace)]
    assert [whole_report(tickmark, each)["events"] for each in traces] == [3, 3]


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
