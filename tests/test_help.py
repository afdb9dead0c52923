"""--help, and the manual pages and completions that are made from it."""

import os
import re
import shlex

import pytest
from conftest import BUILD, ROOT
from scenarios import run

COMMANDS = "run report counters heap dump top diff check export sql".split()
each_command = pytest.mark.parametrize("command", COMMANDS)
SEARCH_PATH = f"{BUILD}/bin:{os.environ['PATH']}"

BASH = """
source /usr/share/bash-completion/bash_completion; source "$1"
COMP_LINE=$2 COMP_POINT=${#2}
read -ra COMP_WORDS <<<"$2"
[[ $2 == *' ' ]] && COMP_WORDS+=('')
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
_tickmark tickmark; echo "${COMPREPLY[@]}"
"""

# Types a line and a tab into an interactive shell, and prints what it shows up to a last word.
ZSH = """
zmodload zsh/zpty; zpty shell zsh -fi
zpty -w shell "fpath=(${(q)1} \\$fpath); autoload compinit; compinit -uD; PS1=READ''Y"
zpty -r shell shown '*READY'
zpty -wn shell "$2"$'\\t'
zpty -r shell shown "*$3"; print -r -- $shown; zpty -d shell
"""


def options_in_source(command):
    source = (ROOT / "src" / "cli" / f"{command}.c").read_text()
    return {f"--{name}" for name in re.findall(r'\{"([\w-]+)", \w+_argument', source)} - {"--help"}


def offered_by_bash(line, folder=None):
    script = ROOT / "packaging" / "tickmark.bash"
    command = ["bash", "-c", BASH, "bash", script, line]
    return run(*command, options={"cwd": folder}, PATH=SEARCH_PATH).stdout.split()


def test_the_version_is_the_projects(tickmark):
    [version] = re.findall(r"tickmark VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())
    assert tickmark.output("--version") == f"tickmark {version}\n"


@each_command
def test_help_has_every_option_and_examples_that_use_them(tickmark, command):
    options, examples = tickmark.output(command, "--help").split("\nExamples:\n")
    assert options_in_source(command) <= set(re.findall(r"--[\w-]+", options))
    lines = re.findall(rf"(?m)^  tickmark {command} (.*?)(?: -- | \| |$)", examples)
    used = {word for line in lines for word in shlex.split(line) if word.startswith("--")}
    assert lines and used <= set(re.findall(r"--[\w-]+", options))


@pytest.mark.unsanitized("such a build makes no manual pages")
@each_command
def test_a_manual_page_gives_each_option_format_and_example_a_line(tickmark, command):
    page = run("man", "--warnings", "-l", BUILD / "man1" / f"tickmark-{command}.1", LC_ALL="C")
    assert page.stderr == ""
    text = tickmark.output(command, "--help")
    shown = re.findall(r"(?m)^ +(.*)", page.stdout)
    assert set(re.findall(r"(?m)^(?:Usage:)? +(tickmark .*)", text)) <= set(shown)
    assert set(re.findall(r"(?m)^  (\S+)", text)) <= {line.split()[0] for line in shown}


@each_command
def test_bash_completes_every_option(command):
    assert options_in_source(command) <= set(offered_by_bash(f"tickmark {command} --"))


def test_bash_completes_commands_formats_and_files(tmp_path):
    (tmp_path / "gc.tmk").touch()
    assert offered_by_bash("tickmark ") == [*COMMANDS, "--help", "--version"]
    assert offered_by_bash("tickmark export gc.tmk --to p") == ["perfetto", "pprof", "prometheus"]
    assert offered_by_bash("tickmark report g", tmp_path) == ["gc.tmk"]


def test_bash_completes_an_options_choices():
    assert offered_by_bash("tickmark heap a --show s") == ["survived", "short-lived", "snapshots"]
    assert offered_by_bash("tickmark run --adapter ") == ["boehm", "lua", "malloc"]
    assert offered_by_bash("tickmark export a --weight c") == ["calls", "code_alloc_space"]


@each_command
def test_help_before_a_command_is_that_commands(tickmark, command):
    assert tickmark.output("help", command) == tickmark.output(command, "--help")


@pytest.mark.parametrize(
    "line, offers",
    [
        ("tickmark ", sorted(COMMANDS)),
        ("tickmark heap --t", ["--tick-rate", "--top-down"]),
        ("tickmark heap a --by f", ["file"]),
        ("tickmark export gc.tmk --to p", ["perfetto", "pprof", "prometheus"]),
    ],
)
def test_zsh_completes(line, offers):
    command = ["zsh", "-fc", ZSH, "zsh", ROOT / "packaging", line, f"{offers[-1]} "]
    shown = run(*command, PATH=SEARCH_PATH, TERM="xterm").stdout
    assert [offer for offer in offers if offer not in shown] == []
