#include "present/tables/counter_rows.h"

#include "analyse/counter_tables.h"
#include "model/figure.h"
#include "present/tables/site_rows.h"

#include <inttypes.h>

/* One sample is a record for each bin that changed, so its row waits for the next sample. */
struct sampled {
    const char *name;
    bool pending;
    uint64_t time_ns;
    uint64_t sum; /* of the bins of all types that have this name */
};

struct counter_rows {
    struct rows *rows;
    struct name_table by_name; /* of struct sampled */
    GPtrArray *bins;           /* by type, the latest total of each summed bin; or NULL */
};

struct counter_rows *counter_rows_new(struct rows *rows) {
    struct counter_rows *counters = g_new(struct counter_rows, 1);
    *counters = (struct counter_rows){.rows = rows, .bins = g_ptr_array_new_with_free_func(g_free)};
    name_table_init(&counters->by_name, sizeof(struct sampled));
    return counters;
}

void counter_rows_free(struct counter_rows *counters) {
    name_table_clear(&counters->by_name);
    g_ptr_array_unref(counters->bins);
    g_free(counters);
}

static void add_pending(struct rows *rows, const struct sampled *sampled) {
    if (sampled->pending) {
        ADD_ROW(rows, TABLE_COUNTER_SAMPLES, cell_unsigned(sampled->time_ns),
                cell_string(sampled->name), cell_unsigned(sampled->sum));
    }
}

static void add_bin(struct counter_rows *counters, const struct record *record) {
    const struct record_type *type = record->type;
    struct sampled *sampled = name_table_row(&counters->by_name, type);
    if (sampled->time_ns != record->time_ns) {
        add_pending(counters->rows, sampled);
    }
    if (type->index >= counters->bins->len) {
        g_ptr_array_set_size(counters->bins, (int)type->index + 1);
    }
    void **bins = &counters->bins->pdata[type->index];
    *bins = *bins ? *bins : g_new0(uint64_t, type->summed_bins);
    uint64_t *bin = (uint64_t *)*bins + record->values[0].number;
    sampled->sum += record->values[1].number - *bin;
    *bin = record->values[1].number;
    sampled->time_ns = record->time_ns;
    sampled->pending = true;
}

void counter_rows_add(struct counter_rows *counters, const struct record *record) {
    struct rows *rows = counters->rows;
    const struct record_type *type = record->type;
    if (record->role == ROLE_GAUGE) {
        ADD_ROW(rows, TABLE_GAUGES, cell_unsigned(record->time_ns),
                rows_thread(rows, record->thread),
                cell_string(((struct sampled *)name_table_row(&counters->by_name, type))->name),
                cell_number(type->fields[0].type, record->values[0]));
    } else if (record->values[0].number < type->summed_bins) {
        add_bin(counters, record);
    }
}

static struct cell cell_of_total(bool known, long double value, enum field_type unit) {
    if (!known) {
        return NULL_CELL;
    }
    if (unit == FIELD_REAL || value < (long double)INT64_MIN || value > (long double)UINT64_MAX) {
        return cell_real((double)value);
    }
    return value < 0 ? cell_signed((int64_t)value) : cell_unsigned((uint64_t)value);
}

/* Each name is described by the first of its types. */
static void add_totals(struct rows *rows, const struct name_table *totals) {
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    for (guint index = 0; index < totals->by_type->len; index++) {
        const struct counter_row *row = totals->by_type->pdata[index];
        const struct record_type *type = rows->trace->types->pdata[index];
        if (row && g_hash_table_add(done, (void *)row)) {
            ADD_ROW(
                rows, TABLE_COUNTERS, cell_string(row->name), rows_string(rows, type->group),
                cell_of_total(true, row->sum, row->unit),
                cell_if(row->samples || row->has_count, row->samples ? row->samples : row->count),
                cell_of_total(row->samples, row->min, row->unit),
                cell_of_total(row->samples, row->max, row->unit),
                cell_of_total(row->samples, row->last, row->unit),
                rows_string(rows, *type->description ? type->description : NULL));
        }
    }
}

static void add_bins(struct rows *rows, const struct counter *counter) {
    for (guint index = 0; counter->bins && index < counter->bins->len; index++) {
        const struct bin *bin = &g_array_index(counter->bins, struct bin, index);
        ADD_ROW(rows, TABLE_HISTOGRAMS, rows_string(rows, counter->type->name),
                cell_unsigned(bin->smallest), cell_figure(bin->largest), cell_unsigned(bin->count));
    }
    if (counter->form == COUNTER_CLASS) {
        ADD_ROW(rows, TABLE_CLASSES, rows_string(rows, counter->type->name),
                cell_unsigned(counter->count), cell_unsigned(counter->words[WORDS_ADMIN]),
                cell_unsigned(counter->words[WORDS_GOODS]),
                cell_unsigned(counter->words[WORDS_SLOP]));
    }
}

static void add_size_buckets(struct rows *rows) {
    const struct trace *trace = rows->trace;
    for (guint index = 0; index < trace->size_buckets->len; index++) {
        const struct bin *bin = &g_array_index(trace->size_buckets, struct bin, index);
        g_autofree char *range =
            g_strdup_printf("%" PRIu64 "-%" PRIu64, bin->smallest, bin->largest);
        ADD_ROW(rows, TABLE_ALLOC_BUCKETS,
                cell_string(trace->sized_part ? trace->size_bucket_names->pdata[index] : range),
                cell_string(trace->sized_part ? "words" : "bytes"), cell_unsigned(bin->smallest),
                cell_figure(bin->largest), cell_unsigned(bin->count));
    }
}

static void add_code(struct rows *rows) {
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    struct counter_tables tables;
    counter_tables_init(&tables, rows->trace, all);
    for (guint index = 0; index < tables.code->len; index++) {
        const struct code_row *code = &g_array_index(tables.code, struct code_row, index);
        ADD_ROW(rows, TABLE_CODE_OBJECTS, cell_of_place(rows, code->function),
                cell_of_place(rows, code->location), cell_figure(code->entries),
                cell_figure(code->allocated_bytes));
    }
    counter_tables_clear(&tables);
}

void counter_rows_finish(struct counter_rows *counters, const struct summary *summary) {
    struct rows *rows = counters->rows;
    for (guint index = 0; index < counters->by_name.rows->len; index++) {
        add_pending(rows, counters->by_name.rows->pdata[index]);
    }
    add_totals(rows, &summary->counters);
    for (guint index = 0; index < rows->trace->counters->len; index++) {
        const struct counter *counter =
            &g_array_index(rows->trace->counters, struct counter, index);
        if (counter_was_counting(counter)) {
            add_bins(rows, counter);
        }
    }
    add_size_buckets(rows);
    add_code(rows);
}
