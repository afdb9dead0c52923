/* Metrics as text, in the format of OpenMetrics or in Prometheus's older one. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

enum dialect { DIALECT_OPENMETRICS, DIALECT_PROMETHEUS };
enum metric_type { METRIC_COUNTER, METRIC_GAUGE, METRIC_HISTOGRAM };

struct family {
    const char *name; /* without a counter's _total. It ends in its unit, if it has one. */
    enum metric_type type;
    const char *help;
};

struct exposition *exposition_new(enum dialect dialect);
void exposition_free(struct exposition *exposition);

/* Adds name="value" to a list of labels. The value may be any bytes. */
void labels_append(GString *labels, const char *name, const char *value);

/* The labels that every sample has. */
GString *exposition_labels(struct exposition *exposition);

/* A family's samples come together. Those that would be written alike add up, since a consumer
   refuses two of one series. `suffix` is a histogram's, such as "_bucket", or else empty. */
void exposition_add(struct exposition *exposition, const struct family *family, const char *suffix,
                    const char *labels, long double value);

/* Prints the samples that were added since the last call. No counter is lower than it was then,
   which would be taken for a restart. */
void exposition_print(struct exposition *exposition, FILE *out);
