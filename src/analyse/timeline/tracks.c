#include "analyse/timeline/tracks.h"

#include <math.h>

enum { POINT_LIMIT = 80 * 1000 };

void tracks_init(struct tracks *tracks) {
    *tracks = (struct tracks){.heap = {.name = "Heap size", .unit = FIELD_BYTES},
                              .live = {.name = "Live after collection", .unit = FIELD_BYTES},
                              .snapshots = {.name = "Live in profile", .unit = FIELD_BYTES}};
    name_table_init(&tracks->gauges, sizeof(struct track));
    sieve_init(&tracks->sieve, POINT_LIMIT, NULL);
}

void tracks_clear(struct tracks *tracks) {
    name_table_clear(&tracks->gauges);
    sieve_clear(&tracks->sieve);
}

/* A grain's figure is the number of its sample. */
static void add_value(struct tracks *tracks, struct track *track, uint64_t time_ns, double value) {
    if (!track->highs) {
        track->highs = sieve_new_lane(&tracks->sieve);
        track->lows = sieve_new_lane(&tracks->sieve);
    }
    struct grain grain = {.time_ns = time_ns, .rank = value, .figure = track->last.figure + 1};
    track->last = grain;
    if (lane_would_keep(track->highs, time_ns, value)) {
        sieve_add(&tracks->sieve, track->highs, grain);
    }
    grain.rank = -value;
    if (lane_would_keep(track->lows, time_ns, -value)) {
        sieve_add(&tracks->sieve, track->lows, grain);
    }
}

void tracks_add_figure(struct tracks *tracks, struct track *track, uint64_t time_ns,
                       uint64_t figure) {
    if (figure != FIGURE_UNKNOWN) {
        add_value(tracks, track, time_ns, (double)figure);
    }
}

double tracks_add_gauge(struct tracks *tracks, const struct record *record) {
    const enum field_type unit = record->type->fields[0].type;
    const union value sample = record->values[0];
    const double value = unit == FIELD_REAL     ? sample.real
                         : unit == FIELD_SIGNED ? (double)sample.signed_number
                                                : (double)sample.number;
    struct track *track = name_table_row(&tracks->gauges, record->type);
    if (!track->highs && tracks->gauges.rows->len > GAUGE_TRACK_LIMIT) {
        tracks->sieve.thinned = true;
    } else if (isfinite(value)) {
        track->unit = !track->highs || track->unit == unit ? unit : FIELD_REAL;
        track->description = record->type->description;
        add_value(tracks, track, record->time_ns, value);
    }
    return value;
}

static const struct grain *grain_or_last(const struct track *track, const struct lane *lane,
                                         guint index) {
    return index < lane->grains->len ? lane_grain(lane, index) : &track->last;
}

GArray *track_points(const struct track *track) {
    GArray *points = g_array_new(false, false, sizeof(struct track_point));
    guint highs = 0;
    guint lows = 0;
    for (uint64_t number = 0; number < track->last.figure;) {
        const struct grain *high = grain_or_last(track, track->highs, highs);
        const struct grain *low = grain_or_last(track, track->lows, lows);
        number = MIN(high->figure, low->figure);
        const struct track_point point = high->figure == number
                                             ? (struct track_point){high->time_ns, high->rank}
                                             : (struct track_point){low->time_ns, -low->rank};
        g_array_append_val(points, point);
        highs += high->figure == number;
        lows += low->figure == number;
    }
    return points;
}
