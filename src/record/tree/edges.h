/* One thread's hash table of edges, with linear probing. Only that thread uses it. */
#pragma once

#include "record/state.h"

struct edges {
    struct tmk_edges_ shown; /* what the inline code gets a copy of */
    size_t count;
};

/* False if memory has run out. */
bool tmk_edges_init(struct edges *edges, void *entries);

/* The edge with this key, or an empty one, whose key is 0. */
static inline struct tmk_edge_ *edges_find(const struct edges *edges, uint64_t key) {
    struct tmk_edge_ *edge = tmk_edge_for_(&edges->shown, key);
    const struct tmk_edge_ *last = edges->shown.table + edges->shown.mask / sizeof *edge;
    while (edge->key != key && edge->key) {
        edge = edge == last ? edges->shown.table : edge + 1;
    }
    return edge;
}

/* Makes sure that one more edge fits, which may move the table. False if memory has run out. */
bool tmk_edges_make_room(struct edges *edges);
void tmk_edges_add(struct edges *edges, struct tmk_edge_ edge);

/* Of all threads' tables. */
uint64_t tmk_edges_bytes(void);
