/* Breakdowns and snapshots as JSON. */
#pragma once

#include "analyse/heap_view.h"
#include "present/json.h"

/* The keys of a weight's two figures. The second is NULL if there is none. */
struct weight_keys {
    const char *first;
    const char *second;
};

struct weight_keys keys_of_measure(enum measure_kind kind, bool has_second);
void put_weight(json_object *object, struct weight_keys keys, struct weight weight);

/* The rows that have names. A tree is flat, since many parsers refuse deep nesting. */
json_object *new_rows(const struct breakdown *breakdown, struct weight_keys keys);

void put_snapshot(json_object *object, const struct snapshot *snapshot);
json_object *new_snapshots(const struct heap *heap);
