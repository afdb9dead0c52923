/* Values over time, by name. Of too many, the highest and lowest in each stretch of time remain. */
#pragma once

#include "analyse/name_table.h"
#include "analyse/timeline/sieve.h"
#include "model/record.h"

enum { GAUGE_TRACK_LIMIT = 256 };

struct track {
    const char *name;
    const char *description; /* or NULL */
    enum field_type unit;
    struct lane *highs; /* NULL until it has a value, and past the limit of tracks */
    struct lane *lows;
    struct grain last;
};

struct tracks {
    struct track heap;        /* after each collection */
    struct track live;        /* the same */
    struct track snapshots;   /* their live bytes */
    struct name_table gauges; /* of struct track */
    struct sieve sieve;
};

struct track_point {
    uint64_t time_ns;
    double value;
};

void tracks_init(struct tracks *tracks);
void tracks_clear(struct tracks *tracks);

/* Passes over FIGURE_UNKNOWN. */
void tracks_add_figure(struct tracks *tracks, struct track *track, uint64_t time_ns,
                       uint64_t figure);

/* Returns its value. One that is not finite is passed over. */
double tracks_add_gauge(struct tracks *tracks, const struct record *record);

/* Returns a new array of struct track_point, in time order. */
GArray *track_points(const struct track *track);
