"""Heap profiles of Lua: the interpreter under `run --heap`, and a program that embeds it.

A line that a test looks for ends in a comment of one word. TEST_LUA names another interpreter."""

import os
import re
import subprocess
from collections import Counter
from textwrap import dedent

import pytest
from conftest import BUILD, ROOT, environment
from scenarios import run

LUA = os.environ.get("TEST_LUA", "lua5.4")
NO_PAUSES = "Lua does not announce the steps of its collector, so pauses are not measured."
TABLE_BYTES = 56


class Profile:
    def __init__(self, tickmark, trace, script, output):
        self.tickmark, self.trace, self.output = tickmark, trace, output
        lines = enumerate(script.read_text().split("\n"), 1)
        marks = ((number, re.search(r"-- (\w+)$", line)) for number, line in lines)
        self.marks = {f"{script}:{number}": mark[1] for number, mark in marks if mark}
        self.report = tickmark.report(trace)

    def assert_whole(self):
        assert self.report["complete"] and self.report["warnings"] == [NO_PAUSES]
        assert "misuse" not in self.report
        return self

    def heap(self, *options):
        return self.tickmark.json("heap", self.trace, "--all", *options)

    def rows(self, *options):
        return self.heap("--show", "allocated", *options)["allocated"]["rows"]

    def counts(self):
        """Allocations by marked line."""
        rows = (row for row in self.rows() if row["location"] in self.marks)
        return {self.marks[row["location"]]: row["allocations"] for row in rows}

    def paths(self):
        """Allocations by the marks of a path's innermost lines, as in "callee<caller"."""
        found, path = Counter(), []
        for row in self.rows("--bottom-up"):
            path[row["depth"]:] = [self.marks.get(row["location"], row["location"])]
            found["<".join(path)] += row["allocations"]
        return found


@pytest.fixture
def script(tmp_path):
    def write(text):
        path = tmp_path / "script.lua"
        path.write_text(dedent(text).lstrip())
        return path

    return write


@pytest.fixture
def lua(tickmark, trace, script):
    """Profiles a script, whose output and status must be what they are without tickmark."""

    def profile(text, *options, same_output=True, **settings):
        path = script(text)
        command = [LUA, *options, path]
        alone = subprocess.run(command, env=environment(**settings), capture_output=True, text=True)
        result = tickmark("run", "--heap", "-o", trace, "--", *command, env=settings)
        assert "with the lua adapter" in result.stderr
        assert result.returncode == alone.returncode and alone.stderr in result.stderr
        assert result.stdout == alone.stdout or not same_output
        return Profile(tickmark, trace, path, result.stdout)

    return profile


@pytest.fixture
def host(build, tickmark, trace, script):
    flags = run("pkg-config", "--cflags", "--libs", "lua5.4").stdout.split()
    program = build("lua_host", f"{BUILD}/lib/libtickmark-lua.a", *flags)

    def profile(text, threads=1, states=1):
        path = script(text)
        output = run(program, path, str(threads), str(states), TICKMARK_OUTPUT=trace).stdout
        return Profile(tickmark, trace, path, output)

    profile.program = program
    return profile


def test_trees_shows_what_it_keeps(tickmark, trace):
    workload = ROOT / "bench" / "workloads" / "trees.lua"
    assert tickmark("run", "--heap", "-o", trace, "--", LUA, workload, 0.2).returncode == 0
    top = {site["location"]: site["function"] for site in tickmark.report(trace)["top_sites"][:5]}
    assert (top[f"{workload}:6"], top[f"{workload}:11"]) == ("tree", "remember")


@pytest.mark.parametrize("mode", ["incremental", "generational"])
@pytest.mark.parametrize("ending", ["", "os.exit(0)", "os.exit(0, true)"])
def test_live_bytes_are_luas_own_count(lua, mode, ending):
    profile = lua(
        f"""
        collectgarbage("{mode}")
        local kept, counts = {{}}, {{0, 0, 0, 0, 0}}
        utf8, package.loaded.utf8 = nil -- was there before the profile began
        for round = 1, 5 do
          for i = 1, 5000 do kept[#kept + 1] = i % 3 == 0 and {{i}} or ("x"):rep(i % 2000) end
          collectgarbage()
          counts[round] = collectgarbage("count") * 1024
        end
        for round = 1, 5 do io.write(counts[round], " ") end
        io.write(collectgarbage("count") * 1024) {ending}
        """,
        same_output=False,
        TICKMARK_SNAPSHOTS="always",
    ).assert_whole()
    *counts, last = map(float, profile.output.split())
    live = [snapshot["live_bytes"] for snapshot in profile.report["snapshots"]]
    assert [each for each in counts if each in live] == counts
    assert profile.report["snapshots"][-1]["label"] in ("lua_close", "exit")
    assert profile.heap()["end"]["live_bytes"] == live[-1]
    if ending == "os.exit(0)":  # otherwise closing allocates, and frees, a little
        assert live[-1] == last


def test_each_cycle_is_a_collection(lua):
    text = 'collectgarbage("incremental") collectgarbage() for i = 1, {} do collectgarbage() end'
    few, many = (lua(text.format(n)).assert_whole().report["collections"] for n in (10, 35))
    assert many - few == 25 and few >= 11


def test_table_constructors_have_their_own_lines(lua):
    profile = lua(
        """
        local function make(n)
          if n % 4 == 0 then
            return {} -- empty
          elseif n % 4 == 1 then
            return {n} -- array
          elseif n % 8 == 2 then
            return {x = n} -- hash
          end
          return { -- outer
            x = {}, -- inner
          }
        end
        collectgarbage("stop")
        for n = 1, 800 do make(n) end
        """
    ).assert_whole()
    assert profile.counts() == {"empty": 200, "array": 400, "hash": 200, "outer": 600, "inner": 300}


def test_types(lua):
    def counts(rounds):
        text = f"""
            collectgarbage("stop")
            for i = 1000, 999 + {rounds} do
              local _ = {{}}, {{}}, {{}}, i .. "", "x" .. i, coroutine.create(print), io.lines
              local _ = function() return i end, ("a"):gmatch("a")
            end
            """
        rows = lua(text).assert_whole().rows("--by", "type")
        return Counter({row.get("type"): row["allocations"] for row in rows})

    more = counts(200) - counts(100)
    assert more.pop("part") >= 100  # the threads' stacks
    assert more == {"table": 300, "string": 200, "thread": 100, "function": 200, "upvalue": 100,
                    "userdata": 100}


def test_stacks_run_through_coroutines(lua):
    paths = lua(
        """
        local function fill()
          while true do
            local _ = {} -- table
            _ = ("x"):rep(100) -- string
            coroutine.yield()
          end
        end
        local wrapped, plain = coroutine.wrap(fill), coroutine.create(fill)
        local outer = coroutine.wrap(function()
          while true do
            wrapped() -- nested
            coroutine.yield()
          end
        end)
        collectgarbage("stop")
        outer() coroutine.resume(plain)
        for i = 1, 10 do wrapped() end -- wrap
        for i = 1, 20 do coroutine.resume(plain) end -- resume
        for i = 1, 30 do pcall(outer) end -- outer
        """
    ).assert_whole().paths()
    for line in "table", "string":
        ends = "wrap", "resume", "nested<outer"
        assert [paths[f"{line}<{end}"] for end in ends] == [10, 20, 30]


def test_errors_leave_the_stack_right(lua):
    profile = lua(
        """
        local function fail(depth)
          if depth == 0 then error(false) end
          fail(depth - 1, {})
        end
        local function after() return {} end -- after
        for i = 1, 100 do
          pcall(fail, i % 9)
          coroutine.resume(coroutine.create(fail), 3)
          after() -- loop
        end
        print(pcall(fail, 5000))
        after() -- last
        error("the end")
        """
    ).assert_whole()
    paths = profile.paths()
    assert paths["after<loop"] >= 100 and paths["after<last"] >= 1
    assert {path for path in paths if path.startswith("after<")} == {"after<loop", "after<last"}
    assert any(path.endswith("<(outer calls)") for path in paths)


def test_a_script_keeps_its_own_hook(lua):
    profile = lua(
        """
        local seen = {}
        collectgarbage("stop")
        debug.sethook(function(event, line) seen[#seen + 1] = line or event end, "crl", 7)
        for i = 1, 50 do
          local a = i % 2 == 0 and {} -- even
          local b = {} -- all
        end
        local hook, mask, count = debug.gethook()
        debug.sethook()
        print(mask, count, table.concat(seen, " "))
        """
    ).assert_whole()
    assert profile.counts() == {"even": 25, "all": 50}


def test_new_code_is_not_taken_for_old(lua):
    profile = lua(
        """
        for i = 1, 60 do
          local chunk = load(("\\n"):rep(i - 1) .. "return {}", "=chunk")
          for j = 1, i do chunk() end
          chunk = nil
          collectgarbage()
        end
        """
    ).assert_whole()
    found = {row["location"]: row["allocated_bytes"] for row in profile.rows()}
    assert [found[f"chunk:{i}"] // TABLE_BYTES for i in range(1, 61)] == list(range(1, 61))


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"LUA_INIT": "greeting = {'plain'}"},
        {"LUA_INIT": "greeting = {'plain'}", "LUA_INIT_5_4": "greeting = {'versioned'}"},
        {"LUA_INIT": "@/dev/null"},
    ],
)
def test_the_users_init_runs_and_the_environment_is_kept(lua, settings):
    text = 'print(greeting and greeting[1], os.getenv("LUA_INIT"), os.getenv("LUA_INIT_5_4"))'
    lua(text, **settings).assert_whole()


@pytest.mark.parametrize("init, cause", [("error('early')", "LUA_INIT:1: early"), ("@no", "open")])
def test_a_failing_init_stops_the_program(tickmark, trace, init, cause):
    command = [LUA, "-e", "print(1)"]
    result = tickmark("run", "--heap", "-o", trace, "--", *command, env={"LUA_INIT": init})
    assert (result.returncode, result.stdout) == (1, "") and cause in result.stderr


def test_ignoring_the_environment_is_explained(lua):
    [warning] = lua("print(1)", "-E").report["warnings"]
    assert "-E" in warning


def test_a_script_that_names_lua_and_starts_children(tickmark, trace, script):
    path = script(f"#!/usr/bin/env {LUA}\nos.execute([[true; {LUA} -e 'print(#{{1}})']])")
    path.chmod(0o755)
    result = tickmark("run", "--heap", "-o", trace, "--", path, env={"LD_BIND_NOW": 1})
    assert result.stdout == "1\n" and "with the lua adapter" in result.stderr
    assert len(list(trace.parent.glob("trace.tmk*"))) == 2


def test_an_embedder_gets_the_figures_of_its_own_allocator(host):
    profile = host(
        """
        early = nil
        collectgarbage()
        local kept = {}
        for i = 1, 20000 do kept[i % 5000] = {i, tostring(i)} end
        assert(not pcall(string.rep, "x", 1 << 30))
        assert(not pcall(function() for i = 1, 1e9 do kept[i] = i end end))
        """
    ).assert_whole()
    allocations, allocated, peak = map(int, profile.output.split())
    [before] = [row for row in profile.rows() if row["location"] == "(before profiling)"]
    assert profile.report["allocations"] == allocations + 1
    assert profile.report["allocated_bytes"] == allocated + before["allocated_bytes"]
    assert profile.report["peak_bytes"] == peak
    assert profile.heap()["end"]["live_bytes"] == 0


def test_states_threads_and_coroutines_that_c_resumes(host):
    profile = host(
        """
        for i = 1, 1000 do coroutine.create(print) end
        collectgarbage() collectgarbage("stop")
        local function make() return {} end -- make
        hidden = coroutine.create(function()
          while true do
            make() -- hidden
            local _ = ("x"):rep(100) -- string
            coroutine.yield()
          end
        end)
        resume_hidden()
        function step()
          make() -- step
          resume_hidden() -- resume
        end
        """,
        threads=4,
        states=3,
    ).assert_whole()
    paths = profile.paths()
    assert paths["make<step"] == paths["make<hidden<resume"] == paths["string<resume"] == 1200
    assert paths["make<hidden"] == 2 * 1200 + 12
    assert profile.heap()["end"]["live_bytes"] == 0


def test_stacks_are_whole_after_a_pause(host):
    profile = host(
        """
        local function inner()
          set_paused(true) local _ = {} set_paused(false)
          return {} -- inner
        end
        collectgarbage("stop")
        for i = 1, 10 do inner() end -- outer
        """
    )
    assert profile.paths()["inner<outer"] == 10


def test_an_embedder_runs_with_nowhere_to_record(host, script):
    assert run(host.program, script("for i = 1, 1e4 do local _ = {} end"), "2", "2").stdout


@pytest.mark.unsanitized("a sanitized library needs its sanitizer")
def test_the_installed_library_links_as_documented(record, tickmark, script, tmp_path):
    run("cmake", "--install", BUILD, "--prefix", tmp_path)
    packages = ["pkg-config", "--cflags", "--libs", "tickmark-lua", "lua5.4"]
    flags = run(*packages, PKG_CONFIG_PATH=tmp_path / "lib/pkgconfig").stdout.split()
    run("cc", ROOT / "tests" / "programs" / "lua_host.c", "-o", tmp_path / "host", *flags)
    trace = record(tmp_path / "host", script("x = {}"), 1, 1, LD_LIBRARY_PATH=tmp_path / "lib")
    assert tickmark.report(trace)["allocations"] > 1
