#include "read/ghc/census.h"

#include "model/figure.h"
#include "read/common_types.h"

void census_init(struct census *census, struct trace *trace) {
    *census = (struct census){
        .profile = &trace->profile,
        .type = snapshot_type_add(trace, "sites", "A census of the live heap"),
        .bands = g_hash_table_new(NULL, NULL),
        .row_of = g_array_new(false, true, sizeof(uint32_t)),
    };
    census_begin(census);
}

void census_clear(struct census *census) {
    g_hash_table_unref(census->bands);
    g_array_unref(census->row_of);
    g_array_unref(census->rows);
}

uint32_t census_band(struct census *census, const char *name, size_t length) {
    return profile_named_site(census->profile, census->bands, name, length);
}

void census_begin(struct census *census) {
    g_clear_pointer(&census->rows, g_array_unref);
    census->rows = g_array_new(false, false, sizeof(struct site_row));
    census->bytes = 0;
}

void census_add(struct census *census, uint32_t site, uint64_t bytes) {
    if (site >= census->row_of->len) {
        g_array_set_size(census->row_of, site + 1);
    }
    GArray *rows = census->rows;
    uint32_t *index = &g_array_index(census->row_of, uint32_t, site);
    if (*index >= rows->len || g_array_index(rows, struct site_row, *index).site != site) {
        const struct site_row empty = {.site = site};
        *index = g_array_append_val(rows, empty)->len - 1;
    }
    struct site_row *row = &g_array_index(rows, struct site_row, *index);
    row->bytes = saturating_add(row->bytes, bytes);
    census->bytes = saturating_add(census->bytes, bytes);
}

void census_values(const struct census *census, union value *values) {
    static const struct text no_label;
    values[SNAPSHOT_LABEL].text = &no_label;
    values[SNAPSHOT_BYTES].number = census->bytes;
    values[SNAPSHOT_BLOCKS].number = FIGURE_UNKNOWN;
    values[SNAPSHOT_ROWS].rows = census->rows;
}
