#include "analyse/combine/strays.h"

#include "analyse/combine/remarks.h"

#include <inttypes.h>

GHashTable *strays_new_runs(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

char *strays_notice_copy(GHashTable *runs, const struct summary *summary, const char *path) {
    long double counted = 0;
    for (guint index = 0; index < summary->counters.rows->len; index++) {
        counted += ((const struct counter_row *)summary->counters.rows->pdata[index])->sum;
    }
    g_autofree char *run = g_strdup_printf(
        "%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %La", summary->trace->pid,
        summary->duration_ns, summary->pauses.all.durations.total, summary->events.count,
        summary->allocated.bytes, counted);
    const char *original = g_hash_table_lookup(runs, run);
    if (original) {
        return g_strdup_printf("This looks like a copy of %s, and counts again.", original);
    }
    if (summary->duration_ns) {
        g_hash_table_insert(runs, g_steal_pointer(&run), (char *)path);
    }
    return NULL;
}

/* NULL unless the part has the name of a run's later trace. */
static char *main_path_of(const struct trace_part *part) {
    g_autofree char *pid = g_strdup_printf(".%" PRIu64 ".", part->pid);
    const char *ending = g_strrstr(part->path, pid);
    return ending ? g_strndup(part->path, (size_t)(ending - part->path)) : NULL;
}

void strays_warn_of_leftovers(struct trace *combined) {
    g_autoptr(GHashTable) by_path = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint index = 0; index < combined->parts->len; index++) {
        struct trace_part *part = trace_part(combined, index);
        g_hash_table_insert(by_path, part->path, part);
    }
    struct short_list leftovers = {0};
    for (guint index = 0; index < combined->parts->len; index++) {
        const struct trace_part *part = trace_part(combined, index);
        g_autofree char *path = main_path_of(part);
        const struct trace_part *first = path ? g_hash_table_lookup(by_path, path) : NULL;
        if (first && first->run != part->run) {
            short_list_add(&leftovers, part->path);
        }
    }
    if (leftovers.count) {
        g_autofree char *files = short_list_text(&leftovers);
        trace_warn(combined, "The figures include what another run left beside the main trace: %s.",
                   files);
    }
}
