#include "analyse/series.h"

#include "model/figure.h"

static void free_series(void *element) {
    struct series *series = element;
    if (series) {
        g_array_unref(series->points);
        g_free(series->bins);
        g_free(series);
    }
}

void series_set_init(struct series_set *set) {
    *set = (struct series_set){.by_type = g_ptr_array_new_with_free_func(free_series)};
}

void series_set_clear(struct series_set *set) { g_ptr_array_unref(set->by_type); }

static struct series *series_of(const struct series_set *set, const struct record_type *type) {
    return type->index < set->by_type->len ? set->by_type->pdata[type->index] : NULL;
}

static struct series *add_series(struct series_set *set, const struct record_type *type) {
    struct series *series = g_new(struct series, 1);
    *series = (struct series){.type = type,
                              .points = g_array_new(false, false, sizeof(struct series_point)),
                              .stride = 1,
                              .bins = g_new0(uint64_t, type->summed_bins)};
    g_ptr_array_set_size(set->by_type, (int)MAX(set->by_type->len, type->index + 1));
    return set->by_type->pdata[type->index] = series;
}

static struct series_point *point_at(const struct series *series, guint index) {
    return &g_array_index(series->points, struct series_point, index);
}

/* Each point is the last of `stride` samples, but the newest may stand for fewer so far. */
static void add_point(struct series *series, struct series_point point, uint32_t limit) {
    GArray *points = series->points;
    const bool same_sample =
        points->len && point_at(series, points->len - 1)->time_ns == point.time_ns;
    if (!same_sample && series->samples++ % series->stride == 0) {
        g_array_set_size(points, points->len + 1);
    }
    *point_at(series, points->len - 1) = point;
    if (points->len > limit) {
        const guint kept = (points->len + 1) / 2;
        for (guint index = 0; index < kept; index++) {
            *point_at(series, index) = *point_at(series, MIN(2 * index + 1, points->len - 1));
        }
        g_array_set_size(points, kept);
        series->stride *= 2;
    }
}

uint64_t series_set_add(struct series_set *set, const struct record *record) {
    const struct record_type *type = record->type;
    if (!set->point_limit || record->values[0].number >= type->summed_bins) {
        return 0;
    }
    struct series *series = series_of(set, type) ? series_of(set, type) : add_series(set, type);
    const uint64_t before = series->bins[record->values[0].number];
    series->bins[record->values[0].number] = record->values[1].number;
    struct series_point point = {.time_ns = record->time_ns};
    for (uint32_t bin = 0; bin < type->summed_bins; bin++) {
        point.total = saturating_add(point.total, series->bins[bin]);
    }
    add_point(series, point, set->point_limit);
    return record->values[1].number - MIN(before, record->values[1].number);
}

void series_set_finish(struct series_set *set, const struct trace *trace, uint64_t end_ns) {
    for (guint index = 0; trace->complete && index < trace->counters->len; index++) {
        const struct counter *counter = &g_array_index(trace->counters, struct counter, index);
        struct series *series = series_of(set, counter->type);
        if (series && counter->total != FIGURE_UNKNOWN &&
            counter->total > point_at(series, series->points->len - 1)->total) {
            add_point(series, (struct series_point){end_ns, counter->total}, set->point_limit);
        }
    }
}
