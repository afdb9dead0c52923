/* The keys of `report --json` that come from sites, snapshots and calls. */
#pragma once

#include "analyse/summary.h"
#include "present/json.h"

void put_heap_profile(json_object *report, const struct summary *summary);
void put_pause_survivors(json_object *object, const struct summary *summary,
                         const struct pause *pause);
