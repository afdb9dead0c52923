"""Writes scripts for programs/tree_script.c, and works out by brute force what they must record.

Line n belongs to the function n // 100. A path is a tuple of (line, function) pairs.
"""

import random
from collections import Counter

from conftest import POINTER_BITS
from scenarios import run


def play(program, trace, script, **options):
    """`script` is a Model, or commands parted by semicolons."""
    lines = script.lines if isinstance(script, Model) else script.split(";")
    text = "".join(f"{line.strip()}\n" for line in lines)
    return run(program, options={"input": text}, **({"TICKMARK_OUTPUT": trace} | options))


def heap(tickmark, trace, *options):
    return tickmark.json("heap", trace, "--all", *options)


def by_path(view, key):
    """What a top-down tree of sites gives to each path of lines."""
    figures, lines = Counter(), []
    for row in view["rows"]:
        lines = lines[: row["depth"]] + [int(row["location"].partition(":")[2])]
        figures[tuple(lines)] += row["self"][key]
    return +figures


def paths(tickmark, trace, show, key, *options):
    view = heap(tickmark, trace, "--top-down", "--by", "site", "--show", show, *options)
    return by_path(view[show.replace("-", "_")], key)


def total(objects):
    """The bytes of some objects, by their path."""
    figures = Counter()
    for _, site, size in objects:
        figures[site] += size
    return +figures


class Model:
    FUNCTIONS = 5
    SIZES = [0, 1, 8, 16, 24, 48, 100, 4096, 2**23 - 3, 2**23 - 2, 2**23 - 1, 2**23, 2**40 + 1]

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines = []
        self.calls, self.blocks, self.bytes = Counter(), Counter(), Counter()
        self.survived, self.promoted, self.short_lived = Counter(), Counter(), Counter()
        self.objects, self.snapshots = [], []
        self.table, self.peak, self.newest = {}, Counter(), None
        self.live_bytes = self.peak_bytes = 0
        self.thread = 0
        self.stacks = {}  # of paths, by the number of a coroutine or ("own", thread)
        self.running = {}  # the coroutine of each thread, or 0
        self.handlers = {}  # a stack and its length, by number

    def say(self, *words):
        self.lines.append(" ".join(map(str, words)))

    @property
    def stack(self):
        return self.stacks.setdefault(self.running.get(self.thread) or ("own", self.thread), [()])

    def a_line(self):
        """A line of the running function, and the lines that lead to it."""
        path = self.stack[-1]
        line = (path[-1][1] if path else 0) * 100 + self.random.randint(1, 2)
        return line, tuple(point for point, _ in path) + (line,)

    def call(self, word="call"):
        line, lines = self.a_line()
        function = self.random.randint(1, self.FUNCTIONS)
        self.say(word, line, function * 100)
        self.calls[lines] += 1
        path = self.stack[-1] + ((line, function),)
        self.stack.append(path[: [callee for _, callee in path].index(function) + 1])

    def cut(self, length):
        del self.stack[length:]
        for number, (stack, depth) in list(self.handlers.items()):
            if stack is self.stack and depth > length:
                del self.handlers[number]

    def tail_call(self):
        self.call("tail")
        del self.stack[-2]

    def leave(self):
        if len(self.stack) > 1:
            self.say("return")
            self.cut(len(self.stack) - 1)

    def set_handler(self):
        number = self.random.randrange(8)
        self.say("try", number)
        self.handlers[number] = (self.stack, len(self.stack))

    def throw(self):
        own = [number for number, (stack, _) in self.handlers.items() if stack is self.stack]
        if own:
            number = self.random.choice(own)
            self.say("catch", number)
            self.cut(self.handlers[number][1])

    def switch(self):
        number = self.random.randrange(6)
        if number and number in self.running.values():
            return
        if number in self.stacks and self.random.random() < 0.2:
            self.say("drop", number)
            del self.stacks[number]
        if number and number not in self.stacks:
            self.say("new", number)
            self.stacks[number] = [()]
        self.say("switch", number)
        self.running[self.thread] = number

    def change_thread(self):
        following = self.random.choice([other for other in range(4) if other != self.thread])
        if self.thread and self.random.random() < 0.3:
            self.say("switch", 0)
            self.say("leave", following)
            self.running[self.thread] = 0
            self.stacks.pop(("own", self.thread), None)
        else:
            self.say("thread", following)
        self.thread = following

    def allocate(self):
        line, site = self.a_line()
        number, size = len(self.objects), self.random.choice(self.SIZES)
        self.say("allocate", number, line, self.random.randrange(3), size)
        self.blocks[site] += 1
        self.bytes[site] += size
        self.objects.append((number, site, size))
        return self.objects[-1]

    def some_objects(self):
        return self.random.sample(self.objects, min(len(self.objects), 30))

    def snapshot(self, threads=False):
        self.say("begin")
        live = self.some_objects()
        for number, _, _ in live:
            self.say("add", number)
            if threads and self.random.random() < 0.2:
                self.change_thread()
        self.say("end")
        self.snapshots.append(total(live))

    def snapshot_in_parts(self):
        self.snapshot(threads=True)

    def collect(self):
        for number, site, size in self.some_objects():
            promoted = self.random.randrange(2)
            self.say("survived", number, promoted)
            self.survived[site] += size
            self.promoted[site] += size * promoted
        self.say("collected")

    def a_free_address(self):
        """Most share a few regions, at any alignment. The rest are anywhere."""
        draw = self.random.randrange
        while True:
            near = 2**31 - 2**14 + draw(2**15 // 16) * 16
            far = draw(16) << min(POINTER_BITS, 48) - 4
            address = self.random.choice([near, near, near + draw(16), far])
            if address and address not in self.table:
                return address

    def enter_block(self):
        block = self.allocate()
        self.newest = self.a_free_address()
        self.say("enter", block[0], self.newest)
        self.table[self.newest] = block
        self.live_bytes += block[2]
        if self.live_bytes > self.peak_bytes:
            self.peak_bytes, self.peak = self.live_bytes, total(self.table.values())

    def move_block(self):
        if self.table:
            old, new = self.random.choice(list(self.table)), self.a_free_address()
            self.say("move", old, new)
            self.table[new] = self.table.pop(old)
            self.newest = new if self.newest == old else self.newest

    def free_block(self):
        if self.table:
            address = self.random.choice(list(self.table))
            self.say("free", address)
            _, site, size = self.table.pop(address)
            self.live_bytes -= size
            if address == self.newest:
                self.short_lived[site] += 1
                self.newest = None

    def sweep(self):
        divisor = self.random.choice([3, 7, 11])
        self.say("sweep", divisor)
        self.say("collected")
        self.table = {address: block for address, block in self.table.items() if address % divisor}
        self.live_bytes = sum(size for _, _, size in self.table.values())
        self.survived += total(self.table.values())
        self.newest = self.newest if self.newest in self.table else None

    def census(self):
        self.say("census")
        self.snapshots.append(total(self.table.values()))

    def wander(self, steps, **weights):
        for name in self.random.choices(list(weights), list(weights.values()), k=steps):
            getattr(self, name)()
        return self
