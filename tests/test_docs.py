"""Follows the manual with the installed product: its examples, options, links and paths.

A block of `c` or `cmake` is built and run, and one of `sh` must succeed. A block of
`console` must also print what it shows, where a line of `...` stands for any lines.
"""

import os
import re
import shutil
import subprocess
from collections import namedtuple

import pytest
from conftest import BUILD, ROOT, TIMEOUT, environment
from promises.records import build_sample
from scenarios import run, whole_report

PAGES = {
    str(path.relative_to(ROOT)): path.read_text()
    for path in [ROOT / "README.md", ROOT / "examples/README.md", *sorted(ROOT.glob("docs/*.md"))]
}
FENCE = r"(?ms)^```(\w*)\n(.*?)^```$"
Block = namedtuple("Block", "place page language text")
BLOCKS = [
    Block(f"{page}:{text.count(chr(10), 0, found.start()) + 1}", page, *found.groups())
    for page, text in PAGES.items()
    for found in re.finditer(FENCE, text)
]
PROGRAMS = ROOT / "tests" / "programs"
NO_TRACE = r"(?i)nothing was recorded"
SYNOPSIS = r"tickmark \w+ .*\b(FILE|OLD)\b"

# A block that one of these is found in is not run.
UNCHECKED = {
    r"(?m)^(make\b|cmake -S \.)": "they build tickmark itself",
    r"^perf record": "it needs the benchmark's programs",
    r"FetchContent_Declare|tickmark\.c": "test_install.py does the same",
    r"spacetime-1234": "no packaged OCaml writes such a file",
}

# Whether a budget holds depends on the machine, so a verdict of no is not an error.
PRELUDE = """set -e -o pipefail
tickmark() { command tickmark "$@" || [[ $1$? == check1 ]]; }
jq() { command jq "$@" || [[ $1$? == -e1 ]]; }
"""

SCHEME = "(define (main arguments) (display (length (iota 1000))) (gc))"
SCRIPTS = {
    "server": "./sample work; ./sample work",
    "old/program": "ls",
    "new/program": "ls",
    "flamegraph.pl": "cat",
    "program": f"cat {ROOT}/tests/fuzz/seeds/mps/version2 | ./mps_log",
}
FILES = {
    "program.scm": f"{SCHEME} (main 0)",
    "lists.scm": SCHEME,
    "page.html": "<p>Text",
    "script.lua": "kept = {1, 2, 3}",
    "Main.hs": "main = print (length (show (product [1..2000])))",
    "trees.ml": "let () = Gc.full_major ()",
    "runtime.c": next(each.text for each in BLOCKS if each.language == "c"),
}
# How to make each further input, for a page whose examples name it.
RECIPES = {
    "gc.tmk": "TICKMARK_SNAPSHOTS=always TICKMARK_OUTPUT=gc.tmk ./sample work work work",
    "heap.tmk": "TICKMARK_OUTPUT=heap.tmk ./sample work",
    "worker-*": "for each in 1 2; do TICKMARK_OUTPUT=worker-$each.tmk ./sample work; done",
    "old-*": "for each in {old,new}-{1,2}; do TICKMARK_OUTPUT=$each.tmk ./sample work; done",
    "./trees": "ocamlopt -runtime-variant i trees.ml -o trees",
    "./program": f"cc {PROGRAMS}/mps_log.c -o mps_log",
    "build/default/": f"mkdir build; ln -s {BUILD} build/default; ln -s {ROOT}/examples .",
    "/var/": "mkdir -p var/tmp var/lib/prometheus/node-exporter",
}


def why_unchecked(block):
    if block.language in ("", "text"):
        return None if re.match(SYNOPSIS, block.text) else "they only illustrate output"
    if block.language == "sql":
        return None if block.page == "docs/sql.md" else "it is for Perfetto"  # see test_sql.py
    return next((why for words, why in UNCHECKED.items() if re.search(words, block.text)), None)


EXAMPLES = [each for each in BLOCKS if each.language not in ("", "text", "sql")]
EXAMPLES = [each for each in EXAMPLES if not why_unchecked(each)]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("home") / ".local"
    run("cmake", "--install", BUILD, "--prefix", prefix)
    return prefix


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    build_sample(folder)
    scripts = {name: f"#!/bin/sh\n{text}" for name, text in SCRIPTS.items()}
    for name, text in (FILES | scripts).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"{text}\n")
        (folder / name).chmod(0o755)
    return folder


@pytest.fixture
def shell(prefix, inputs, tmp_path):
    """shell(script) runs it to success among the inputs, and gives all that it printed."""
    shutil.copytree(inputs, tmp_path, dirs_exist_ok=True)
    settings = environment(
        HOME=prefix.parent,
        PATH=f"{prefix}/bin:{tmp_path}:{os.environ['PATH']}",
        PKG_CONFIG_PATH=prefix / "lib/pkgconfig",
        CMAKE_PREFIX_PATH=prefix,
        LD_LIBRARY_PATH=prefix / "lib",
        GITHUB_STEP_SUMMARY="summary.md",
        GUILE_AUTO_COMPILE=0,
    )

    def run_script(script):
        result = subprocess.run(
            ["bash", "-c", PRELUDE + script],
            cwd=tmp_path,
            env=settings,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=TIMEOUT,
        )
        assert result.returncode == 0, f"$ {script}\n{result.stdout}"
        return result.stdout

    return run_script


def write_host(fragments, folder):
    """A page's fragments make one program, in order."""
    declaration = r"(?m)^(?:#|TMK_\w+\(.*\)$).*\n"
    (folder / "declarations.inc").write_text("".join(re.findall(declaration, fragments)))
    (folder / "statements.inc").write_text(re.sub(declaration, "", fragments))
    host = fragments if "int main(" in fragments else (PROGRAMS / "manual.c").read_text()
    for name in ("runtime.c", "host.c"):
        (folder / name).write_text(host)


def steady(line):
    """A line without its layout, and without what changes from run to run."""
    line = re.sub(r"[\d.]+ (ns|us|ms|s)\b|pid \d+|share: [\d.]+%|at [\d.]+ \w+/s", "VARIES", line)
    return " ".join(line.split())


def replay(session, shell):
    for step in re.split(r"(?m)^\$ ", session)[1:]:
        command, *shown = step.splitlines()
        output = shell(command)
        printed = "".join(f"{steady(line)}\n" for line in output.splitlines())
        pattern = "".join(
            r"(.*\n)*?" if line == "..." else re.escape(f"{steady(line)}\n") for line in shown
        )
        assert re.fullmatch(pattern, printed), f"$ {command}\n{output}"


@pytest.mark.unsanitized("a sanitized library needs its sanitizer")
@pytest.mark.parametrize("page", dict.fromkeys(each.page for each in EXAMPLES))
def test_the_examples_work(page, shell, tickmark, tmp_path):
    blocks = [each for each in EXAMPLES if each.page == page]
    for name, recipe in RECIPES.items():
        if any(name in each.text for each in blocks):
            shell(recipe)
    if fragments := "".join(each.text for each in blocks if each.language == "c"):
        write_host(fragments, tmp_path)
        flags = "-Wall -Werror -Wno-unused $(pkg-config --cflags --libs tickmark-lua lua5.4)"
        shell(f"cc runtime.c {flags} && TICKMARK_OUTPUT=host.tmk ./a.out")
        report = whole_report(tickmark, tmp_path / "host.tmk")
        assert "misuse" not in report and "phases_left_out" not in report
    for block in blocks:
        if block.language == "console":
            replay(block.text, shell)
        elif block.language == "cmake":
            project = "cmake_minimum_required(VERSION 3.20)\nproject(host C)\n"
            (tmp_path / "CMakeLists.txt").write_text(project + block.text)
            shell("cmake -S . -B build -G Ninja && ninja -C build && build/runtime")
        elif block.language != "c":
            assert block.language == "sh", block.place
            printed = shell(block.text.replace("/var/", "var/") + "wait")
            assert not re.search(NO_TRACE, printed), f"{block.place}\n{printed}"


@pytest.mark.parametrize("why", sorted({why_unchecked(each) for each in BLOCKS} - {None}))
def test_blocks_that_are_not_run(why):
    places = [each.place for each in BLOCKS if why_unchecked(each) == why]
    pytest.skip(f"{why}: {', '.join(places)}")


def test_every_option_that_is_named_exists(tickmark):
    """This covers the synopses, the blocks that are not run, and commands in the text."""
    commands = re.findall(r"(?m)^  (\w+)", tickmark.output("--help"))
    offered = {each: re.findall(r"--[\w-]+", tickmark.output(each, "--help")) for each in commands}
    uses = rf"(?:tickmark |`)({'|'.join(commands)}) ((?:[^`\n]|\n {{8,}}(?=[-\[]))*)"
    named = {
        (page, command, option)
        for page, text in PAGES.items()
        for command, rest in re.findall(uses, text)
        for option in re.findall(r"--[\w-]+", re.split(r" -- | # | \| [a-z]", rest)[0])
    }
    assert ("docs/heap.md", "heap", "--depth") in named
    assert sorted(each for each in named if each[2] not in offered[each[1]]) == []


def test_every_make_target_and_path_that_is_named_exists():
    text = "".join(PAGES.values())
    targets = set(re.findall(r"(?m)(?:^|`|sudo )make ([a-z][\w-]*)(?=`| [A-Z]+=| +[#&]|$)", text))
    assert "demo" in targets
    assert targets <= set(re.findall(r"(?m)^([\w-]+):", (ROOT / "Makefile").read_text()))
    folders = "src|tests|bench|scripts|examples|web|cmake|packaging"
    paths = set(re.findall(rf"(?<![\w/])((?:{folders})/[a-z_/.*-]*[a-z/])[` \n]", text))
    assert "src/format/layout.h" in paths
    assert sorted(path for path in paths if not any(ROOT.glob(path))) == []


def anchors_of(path):
    headings = re.findall(r"(?m)^#+ (.*)", re.sub(FENCE, "", path.read_text()))
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.unsanitized("the manual is the same")
def test_the_installed_manual_has_every_file_that_it_links_to(prefix):
    manual = prefix / "share/doc/tickmark"
    links = [
        (manual / page).parent / file
        for page, text in PAGES.items()
        for file in re.findall(r"\]\((?!http)([^)#]+)", re.sub(FENCE, "", text))
    ]
    assert manual / "docs/page.png" in links
    assert [link for link in links if not link.exists()] == []


def test_every_link_leads_somewhere_and_the_readme_to_every_page():
    broken, reached = [], set()
    for page, text in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", re.sub(FENCE, "", text)):
            target = ((ROOT / page).parent / file).resolve() if file else ROOT / page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append((page, file, anchor))
            reached |= {target} if page == "README.md" else set()
    assert broken == []
    assert [page for page in PAGES if ROOT / page not in reached] == ["README.md"]
