/* Keeps a bounded sample of timed things, in lanes. While they fit, it keeps them all. After that
   the fullest lane is cut into equal stretches of time, and keeps the highest-ranking of each. So a
   lane's highest always remains, and no part of the run is left empty. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct grain {
    uint64_t time_ns;
    double rank;
    uint64_t figure; /* these three are the caller's */
    uint32_t tag;
    uint32_t bulk; /* it costs this, plus 1 */
    void *owned;
};

struct lane {
    GArray *grains; /* of struct grain, in time order */
    uint64_t cost;
    unsigned shift; /* a stretch is 2^shift ns; 0 while the lane has all its grains */
};

struct sieve {
    GPtrArray *lanes; /* of struct lane */
    uint64_t cost;
    uint64_t limit; /* passed only while each lane is down to one grain */
    bool thinned;
    GDestroyNotify release; /* of `owned`; or NULL */
};

void sieve_init(struct sieve *sieve, uint64_t limit, GDestroyNotify release);
void sieve_clear(struct sieve *sieve);
struct lane *sieve_new_lane(struct sieve *sieve);

/* A lane's grains come in time order. Takes over `owned`. */
void sieve_add(struct sieve *sieve, struct lane *lane, struct grain grain);

static inline struct grain *lane_grain(const struct lane *lane, guint index) {
    return &g_array_index(lane->grains, struct grain, index);
}

/* If not, there is no need to make the grain. */
static inline bool lane_would_keep(const struct lane *lane, uint64_t time_ns, double rank) {
    if (!lane->shift) {
        return true;
    }
    const struct grain *last = lane_grain(lane, lane->grains->len - 1);
    return rank > last->rank || (time_ns ^ last->time_ns) >> lane->shift;
}
