"""The source's includes, against the table in docs/architecture.md."""

import re

import pytest
from conftest import ROOT

PAGE = (ROOT / "docs" / "architecture.md").read_text()
ROWS = re.findall(r"(?m)^\| `((?:src/)?(\w+))/` \|.*\|(.*)\|$", PAGE)
ROOMS = {room: (ROOT / folder, set(re.findall(r"`(\w+)`", cell))) for folder, room, cell in ROWS}


def rooms_included_by(source):
    for name in re.findall(r'(?m)^\s*#\s*include\s*[<"](.*)[>"]', source.read_text()):
        for base in (source.parent, ROOT / "src", ROOT / "include"):
            path = (base / name).resolve()
            if path.is_file():
                yield from (room for room in ROOMS if path.is_relative_to(ROOMS[room][0]))
                break


def test_every_folder_has_a_row():
    assert set(ROOMS) == {"include", *(folder.name for folder in (ROOT / "src").iterdir())}


@pytest.mark.parametrize("room", ROOMS)
def test_a_folder_includes_only_what_its_row_allows(room):
    folder, allowed = ROOMS[room]
    found = {
        (str(source.relative_to(ROOT)), included)
        for source in folder.rglob("*.[ch]")
        for included in rooms_included_by(source)
    }
    assert found
    assert [each for each in sorted(found) if each[1] not in allowed | {room}] == []
