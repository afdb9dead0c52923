/* The kinds of record type that OCaml's formats share. */
#pragma once

#include "model/trace.h"

/* Sizes in words: each of 0 to 9, then by tens, then 100 and more. */
enum { OCAML_BUCKET_COUNT = 20 };

/* The description names the unit, since the model has none for words. */
struct ocaml_counter {
    const char *name;
    const char *description;
};

struct record_type *ocaml_add_allocations(struct trace *trace);

/* Its values are as in `enum recording_field`. */
struct record_type *ocaml_add_recording(struct trace *trace);

/* Only minor collections are records, and all start from these values. What they move is in gauges,
 * since one format counts words of an unknown size, and the other counts for each domain. */
struct record_type *ocaml_add_collection(struct trace *trace);
extern const union value ocaml_minor_collection[COLLECTION_FIELD_COUNT];

/* For a format that marks its own end: any bytes after that make the trace incomplete. */
void ocaml_check_end(struct trace *trace, uint64_t end, uint64_t file_size);

void ocaml_add_total(struct trace *trace, const struct record_type *type, uint64_t total);

/* The names must be static. */
void ocaml_set_buckets(struct trace *trace, const uint64_t counts[OCAML_BUCKET_COUNT],
                       const char *const names[OCAML_BUCKET_COUNT]);
