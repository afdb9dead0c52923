#include "analyse/timeline/sieve.h"

enum { WIDEST_SHIFT = 63 };

void sieve_init(struct sieve *sieve, uint64_t limit, GDestroyNotify release) {
    *sieve = (struct sieve){
        .lanes = g_ptr_array_new_with_free_func(g_free), .limit = limit, .release = release};
}

static void discard(struct sieve *sieve, struct lane *lane, const struct grain *grain) {
    lane->cost -= grain->bulk + UINT64_C(1);
    sieve->cost -= grain->bulk + UINT64_C(1);
    if (sieve->release) {
        sieve->release(grain->owned);
    }
}

void sieve_clear(struct sieve *sieve) {
    for (guint index = 0; index < sieve->lanes->len; index++) {
        struct lane *lane = sieve->lanes->pdata[index];
        for (guint each = 0; each < lane->grains->len; each++) {
            discard(sieve, lane, lane_grain(lane, each));
        }
        g_array_unref(lane->grains);
    }
    g_ptr_array_unref(sieve->lanes);
}

struct lane *sieve_new_lane(struct sieve *sieve) {
    struct lane *lane = g_new0(struct lane, 1);
    lane->grains = g_array_new(false, false, sizeof(struct grain));
    g_ptr_array_add(sieve->lanes, lane);
    return lane;
}

/* If the two share a stretch, leaves the higher in `kept` and returns true. */
static bool compete(struct sieve *sieve, struct lane *lane, struct grain *kept,
                    const struct grain *next) {
    if ((kept->time_ns ^ next->time_ns) >> lane->shift) {
        return false;
    }
    const bool wins = next->rank > kept->rank;
    discard(sieve, lane, wins ? kept : next);
    *kept = wins ? *next : *kept;
    return true;
}

static void widen(struct sieve *sieve, struct lane *lane) {
    guint kept = 0;
    lane->shift++;
    for (guint index = 1; index < lane->grains->len; index++) {
        if (!compete(sieve, lane, lane_grain(lane, kept), lane_grain(lane, index))) {
            *lane_grain(lane, ++kept) = *lane_grain(lane, index);
        }
    }
    /* A copy gives back the room, which many lanes could otherwise each hold in turn. */
    GArray *grains = g_array_sized_new(false, false, sizeof(struct grain), kept + 1);
    g_array_append_vals(grains, lane->grains->data, kept + 1);
    g_array_unref(lane->grains);
    lane->grains = grains;
}

static struct lane *fullest_lane(const struct sieve *sieve) {
    struct lane *fullest = NULL;
    for (guint index = 0; index < sieve->lanes->len; index++) {
        struct lane *lane = sieve->lanes->pdata[index];
        if (lane->grains->len > 1 && lane->shift < WIDEST_SHIFT &&
            (!fullest || lane->cost > fullest->cost)) {
            fullest = lane;
        }
    }
    return fullest;
}

void sieve_add(struct sieve *sieve, struct lane *lane, struct grain grain) {
    lane->cost += grain.bulk + UINT64_C(1);
    sieve->cost += grain.bulk + UINT64_C(1);
    if (!lane->shift || !compete(sieve, lane, lane_grain(lane, lane->grains->len - 1), &grain)) {
        g_array_append_val(lane->grains, grain);
    }
    while (sieve->cost > sieve->limit && (lane = fullest_lane(sieve))) {
        for (const guint count = lane->grains->len;
             lane->grains->len == count && lane->shift < WIDEST_SHIFT;) {
            widen(sieve, lane);
        }
        sieve->thinned = true;
    }
}
