#include "analyse/live/paused_time.h"

enum { STRETCH_LIMIT = 1 << 16 };

struct stretch {
    uint64_t begin_ns;
    uint64_t end_ns;
};

void paused_time_init(struct paused_time *paused) {
    *paused = (struct paused_time){.stretches = g_array_new(false, false, sizeof(struct stretch))};
}

void paused_time_clear(struct paused_time *paused) { g_array_unref(paused->stretches); }

static struct stretch stretch_at(const struct paused_time *paused, guint index) {
    return g_array_index(paused->stretches, struct stretch, index);
}

/* The number of stretches that begin no later than this. Most often it is all of them. */
static guint count_until(const struct paused_time *paused, uint64_t time_ns) {
    guint high = paused->stretches->len;
    if (!high || stretch_at(paused, high - 1).begin_ns <= time_ns) {
        return high;
    }
    guint low = 0;
    while (low < high) {
        const guint middle = (low + high) / 2;
        if (stretch_at(paused, middle).begin_ns <= time_ns) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

void paused_time_add(struct paused_time *paused, uint64_t begin_ns, uint64_t end_ns) {
    /* What it overlapped there is forgotten, so it is taken to have overlapped nothing. */
    if (end_ns <= paused->kept_from_ns) {
        paused->total_ns += end_ns - begin_ns;
        return;
    }
    const guint end = count_until(paused, end_ns);
    guint first = end;
    struct stretch joined = {begin_ns, end_ns};
    for (; first && stretch_at(paused, first - 1).end_ns >= begin_ns; first--) {
        const struct stretch met = stretch_at(paused, first - 1);
        joined =
            (struct stretch){MIN(joined.begin_ns, met.begin_ns), MAX(joined.end_ns, met.end_ns)};
        paused->total_ns -= met.end_ns - met.begin_ns;
    }
    paused->total_ns += joined.end_ns - joined.begin_ns;
    g_array_remove_range(paused->stretches, first, end - first);
    g_array_insert_val(paused->stretches, first, joined);
    if (paused->stretches->len == STRETCH_LIMIT) {
        paused->kept_from_ns = stretch_at(paused, STRETCH_LIMIT / 2 - 1).end_ns;
        g_array_remove_range(paused->stretches, 0, STRETCH_LIMIT / 2);
    }
}

uint64_t paused_time_between(const struct paused_time *paused, uint64_t from_ns, uint64_t to_ns) {
    uint64_t sum = 0;
    for (guint index = count_until(paused, to_ns);
         index && stretch_at(paused, index - 1).end_ns > from_ns; index--) {
        const struct stretch stretch = stretch_at(paused, index - 1);
        sum += MIN(stretch.end_ns, to_ns) - MAX(stretch.begin_ns, from_ns);
    }
    return sum;
}
