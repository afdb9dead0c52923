/* The benchmark's events, as tickmark declares them. */
#pragma once

#include <tickmark.h>

TMK_EVENT(allocate, heap, "An object was allocated", (addr, pool), (addr, base), (bytes, size))
TMK_EVENT(release, heap, "An object was freed", (addr, pool), (addr, base))
TMK_EVENT(copy, heap, "An object was moved", (addr, from), (addr, to), (bytes, size), (u32, age),
          (bool, promoted))
TMK_EVENT(safepoint, heap, "A thread passed a safepoint")
TMK_EVENT(occupancy, heap, "How full a pool is", (u32, pool), (f64, share))
TMK_EVENT(resize, heap, "The heap changed its size", (str, reason), (i64, change))
