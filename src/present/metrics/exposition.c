#include "present/metrics/exposition.h"

#include "present/digits.h"
#include "present/escape.h"

#include <math.h>

struct sample {
    const struct family *family;
    char *series; /* its name and labels, as they are written */
    long double value;
    long double printed;
    bool pending;
};

struct exposition {
    enum dialect dialect;
    GString *labels;
    GHashTable *samples; /* all that there have been, by series */
    GPtrArray *pending;
};

static void free_sample(void *sample) {
    g_free(((struct sample *)sample)->series);
    g_free(sample);
}

struct exposition *exposition_new(enum dialect dialect) {
    const struct exposition exposition = {
        dialect, g_string_new(NULL),
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_sample), g_ptr_array_new()};
    return g_memdup2(&exposition, sizeof exposition);
}

void exposition_free(struct exposition *exposition) {
    g_string_free(exposition->labels, true);
    g_hash_table_unref(exposition->samples);
    g_ptr_array_unref(exposition->pending);
    g_free(exposition);
}

GString *exposition_labels(struct exposition *exposition) { return exposition->labels; }

/* The formats have escapes only for newlines, quotes and backslashes. Other control characters
   become the text that a report shows for them. */
void labels_append(GString *labels, const char *name, const char *value) {
    g_string_append_printf(labels, "%s%s=\"", labels->len ? "," : "", name);
    g_auto(GStrv) lines = g_strsplit(value, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_string_append(labels, line == lines ? "" : "\\n");
        g_autofree char *shown = escape_string(*line, ESCAPE_BARE);
        for (const char *byte = shown; *byte; byte++) {
            g_string_append(labels, *byte == '"' || *byte == '\\' ? "\\" : "");
            g_string_append_c(labels, *byte);
        }
    }
    g_string_append_c(labels, '"');
}

static const char *total_of(const struct family *family) {
    return family->type == METRIC_COUNTER ? "_total" : "";
}

void exposition_add(struct exposition *exposition, const struct family *family, const char *suffix,
                    const char *labels, long double value) {
    const char *shared = exposition->labels->str;
    const bool any = *shared || *labels;
    g_autofree char *series =
        g_strconcat(family->name, suffix, total_of(family), any ? "{" : "", shared,
                    *shared && *labels ? "," : "", labels, any ? "}" : "", NULL);
    struct sample *sample = g_hash_table_lookup(exposition->samples, series);
    if (!sample) {
        sample = g_new0(struct sample, 1);
        *sample = (struct sample){.family = family, .series = g_steal_pointer(&series)};
        g_hash_table_insert(exposition->samples, sample->series, sample);
    }
    if (!sample->pending) {
        sample->pending = true;
        sample->value = 0;
        g_ptr_array_add(exposition->pending, sample);
    }
    sample->value += value;
}

static void print_header(enum dialect dialect, const struct family *family, FILE *out) {
    static const char *const types[] = {
        [METRIC_COUNTER] = "counter", [METRIC_GAUGE] = "gauge", [METRIC_HISTOGRAM] = "histogram"};
    const char *total = dialect == DIALECT_PROMETHEUS ? total_of(family) : "";
    fprintf(out, "# HELP %s%s %s\n", family->name, total, family->help);
    fprintf(out, "# TYPE %s%s %s\n", family->name, total, types[family->type]);
    const char *unit = strrchr(family->name, '_') + 1;
    if (dialect == DIALECT_OPENMETRICS && (!strcmp(unit, "seconds") || !strcmp(unit, "bytes"))) {
        fprintf(out, "# UNIT %s %s\n", family->name, unit);
    }
}

static void print_value(long double value, FILE *out) {
    if (!isfinite((double)value)) {
        fputs(isnan(value) ? "NaN" : value < 0 ? "-Inf" : "+Inf", out);
    } else if (value == truncl(value) && fabsl(value) < 0x1p64L) {
        fprintf(out, "%.0Lf", value);
    } else {
        char digits[DIGITS_ROOM];
        fwrite(digits, 1, (size_t)(digits_write_real(digits, (double)value) - digits), out);
    }
}

void exposition_print(struct exposition *exposition, FILE *out) {
    const struct family *family = NULL;
    for (guint index = 0; index < exposition->pending->len; index++) {
        struct sample *sample = exposition->pending->pdata[index];
        if (!family || sample->family != family) {
            family = sample->family;
            print_header(exposition->dialect, family, out);
        }
        sample->printed =
            family->type == METRIC_COUNTER ? fmaxl(sample->printed, sample->value) : sample->value;
        sample->pending = false;
        fprintf(out, "%s ", sample->series);
        print_value(sample->printed, out);
        fputc('\n', out);
    }
    g_ptr_array_set_size(exposition->pending, 0);
    fputs(exposition->dialect == DIALECT_OPENMETRICS ? "# EOF\n" : "", out);
}
