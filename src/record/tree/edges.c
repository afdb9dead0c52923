#include "record/tree/edges.h"

#include "record/os.h"

#define FIRST_SLOTS 1024

/* The inline code tries two slots, so a table is kept sparse for as long as that is cheap. */
#define SPARSE_SLOTS 65536

static uint64_t bytes_of_all;

uint64_t tmk_edges_bytes(void) { return LOAD(bytes_of_all); }

static bool make_table(struct tmk_edges_ *shown, size_t slots) {
    shown->table = tmk_os_reserve((slots + 1) * sizeof *shown->table);
    shown->mask = (slots - 1) * sizeof *shown->table;
    /* Any but a first table replaces one of half its size. */
    const size_t added = !shown->table ? 0 : slots == FIRST_SLOTS ? slots : slots / 2;
    __atomic_fetch_add(&bytes_of_all, added * sizeof *shown->table, __ATOMIC_RELAXED);
    return shown->table;
}

bool tmk_edges_init(struct edges *edges, void *entries) {
    edges->shown.entries = entries;
    return edges->shown.table || make_table(&edges->shown, FIRST_SLOTS);
}

bool tmk_edges_make_room(struct edges *edges) {
    const struct tmk_edges_ old = edges->shown;
    const size_t slots = old.mask / sizeof *old.table + 1;
    if (edges->count < slots / (slots < SPARSE_SLOTS ? 8 : 2)) {
        return true;
    }
    struct edges grown = *edges;
    if (!make_table(&grown.shown, 2 * slots)) {
        return false;
    }
    for (const struct tmk_edge_ *edge = old.table; edge < old.table + slots; edge++) {
        if (edge->key) {
            *edges_find(&grown, edge->key) = *edge;
        }
    }
    *edges = grown;
    /* Zeros, and not a hole, in case a handler has interrupted the inline code after all. */
    tmk_os_blank(old.table, slots * sizeof *old.table);
    return true;
}

void tmk_edges_add(struct edges *edges, struct tmk_edge_ edge) {
    *edges_find(edges, edge.key) = edge;
    edges->count++;
}
