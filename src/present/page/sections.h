/* The parts of the page's data that a report's JSON does not have. */
#pragma once

#include "analyse/timeline/timeline.h"
#include "present/page/columns.h"

json_object *new_page_timeline(const struct summary *summary, const struct timeline_fold *timeline,
                               struct page_names *names);

/* These return NULL if the trace has no such figures. `timeline` may be NULL. */
json_object *new_page_heap(const struct heap *heap, const struct timeline_fold *timeline,
                           struct page_names *names);
json_object *new_page_calls(const struct heap *heap, struct page_names *names);
