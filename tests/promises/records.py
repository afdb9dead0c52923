"""What today's build gives, in the form of the records that are kept in this folder."""

import gzip
import json
import math
import os
import re
import subprocess
from pathlib import Path

from conftest import BUILD, ROOT, SANITIZE, TIMEOUT, environment
from scenarios import run

HERE = Path(__file__).resolve().parent
ANSWERS, NAMES = HERE / "answers.jsonl", HERE / "names.txt"
RELEASES = sorted((HERE / "releases").glob("*"))
COMMANDS = re.findall(r"(?m)^[^#\n].*", (HERE / "commands.txt").read_text())
COMPILER = [os.environ.get("CC") or "cc", "-std=c11", "-D_GNU_SOURCE", "-O1", "-fPIC"]
COMPILER += [f"-I{ROOT}/include", f"-ffile-prefix-map={ROOT}=."]
SEARCH_PATH = f"{BUILD}/bin:{os.environ['PATH']}"

# What these keys hold may be reworded.
SENTENCES = {"warnings", "notes", "title", "evidence", "next_step", "doubt"}


def build_sample(folder, source=HERE / "sample.c", *flags):
    """The code is in a library, since the path that traces give for one can be chosen."""
    link = [f"-L{BUILD}/lib", "-ltickmark", f"-Wl,-rpath,{BUILD}/lib", "-Wl,--build-id"]
    link += [f"-fsanitize={SANITIZE}"] if SANITIZE else []
    run(*COMPILER, *flags, "-shared", source, "-o", folder / "libsample.so", *link)
    library = "/proc/self/cwd/libsample.so"
    run(COMPILER[0], library, "-o", "sample", *link, options={"cwd": folder})


def unpack(archive, folder):
    path = folder / archive.stem
    path.write_bytes(gzip.decompress(archive.read_bytes()))
    return path


def prepare(folder):
    """Gives a folder what the commands name."""
    for archive in (HERE / "traces").glob("*.gz"):
        unpack(archive, folder)
    build_sample(folder)


def shell(command, folder):
    return subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        cwd=folder,
        env=environment(PATH=SEARCH_PATH, LC_ALL="C"),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
    )


def without_sentences(pairs):
    keys = {key for key, _ in pairs}
    sentences = SENTENCES | ({"reason"} if "budget" in keys else set())
    return {
        key: (["..."] if isinstance(value, list) else "...") if key in sentences else value
        for key, value in pairs
    }


def parse(text):
    try:
        return json.loads(text, object_pairs_hook=without_sentences)
    except ValueError:
        return text


def answer(command, folder):
    """Its status, and its output as one JSON value or as lines, each of which may be one."""
    result = shell(command, folder)
    whole = parse(result.stdout)
    lines = [parse(line) for line in result.stdout.splitlines()]
    return {"status": result.returncode, "output": lines if isinstance(whole, str) else [whole]}


def recorded_answers():
    lines = ANSWERS.read_text().splitlines() if ANSWERS.exists() else []
    return dict(map(json.loads, lines))


def losses(old, new, path=""):
    """Where `new` does not hold `old`. An object may gain keys, and a list items."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            if key in new:
                yield from losses(value, new[key], f"{path}.{key}")
            else:
                yield f"{path}.{key} is gone"
    elif isinstance(old, list) and isinstance(new, list):
        rest = new
        for index, item in enumerate(old):
            found = [list(losses(item, each, f"{path}[{index}]")) for each in rest]
            if [] in found:
                after = found.index([]) + 1
                rest = rest[after:]
            else:
                scalar = not found or not isinstance(item, (dict, list))
                yield from [f"{path}[{index}]: {item!r} is gone"] if scalar else min(found, key=len)
    elif isinstance(old, float) and isinstance(new, float) and math.isclose(old, new):
        pass
    elif (type(old), old) != (type(new), new):
        yield f"{path} was {old!r}, and is {new!r}"


def c_names():
    """The public names of the headers. A macro's is followed by its number of parameters."""
    headers = [*(ROOT / "include").glob("*.h"), *(ROOT / "include" / "tickmark").glob("*.h")]
    code = re.sub(r'(?s)/\*.*?\*/|".*?"', "", "".join(each.read_text() for each in headers))
    names = set(re.findall(r"\b(?:tmk|TMK|machine)_\w*[^\W_]\b", code))
    names = {name for name in names if not name.startswith("tmk_site_")}
    for name, parameters in re.findall(r"#define (TMK_\w*[A-Z])\((.*?)\)", code):
        names.add(f"{name}/{len(re.findall(r'[^, ]+', parameters))}")
    return names


def describe_abi(path):
    """Follows the exported functions and variables to every structure that they share."""
    options = "--no-corpus-path --no-comp-dir-path --short-locs --no-show-locs --no-elf-needed"
    options += " --drop-private-types --drop-undefined-syms --exported-interfaces-only"
    library = BUILD / "lib" / "libtickmark.so"
    text = run("abidw", *options.split(), "--headers-dir", ROOT / "include", library).stdout
    path.write_text(text)
    return path
