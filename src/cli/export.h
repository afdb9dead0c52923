/* What `tickmark export` asks of each format. */
#pragma once

#include "read/open.h"

struct export_request {
    char *const *inputs;
    size_t input_count; /* 1, unless the format combines traces */
    const char *output; /* may be "-" */
    struct read_options reading;

    const char *weight; /* only for profiles; or NULL */

    /* Only for metrics. */
    GPtrArray *labels;    /* of char *: each NAME=VALUE as it was given */
    uint64_t interval_ns; /* how often to refresh the output, or 0 to write it once */
};

/* Opens the output, reads the inputs, and prints their warnings on standard error. Returns false,
   with a one-line error and the output as it was, if it fails or there is nothing to export. */
typedef bool exporter(const struct export_request *request, GError **error);
