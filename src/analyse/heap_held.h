/* Some runtimes can say only how much memory is held, with its free room and its dead objects.
   Their snapshots have labels that begin with "held by", and must never be called live. */
#pragma once

#include "analyse/heap.h"

static inline bool heap_is_held(const struct heap *heap) {
    const GArray *snapshots = heap->snapshots;
    const char *label = snapshots->len ? g_array_index(snapshots, struct snapshot, 0).label : NULL;
    return label && g_str_has_prefix(label, "held by");
}
