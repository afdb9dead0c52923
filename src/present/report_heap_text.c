#include "present/report_heap_text.h"

#include "present/breakdown_text.h"
#include "present/text.h"

enum { SITES_SHOWN = 3 };

void print_heap_profile(const struct summary *summary, FILE *out) {
    static const enum measure_kind kinds[] = {MEASURE_ALLOCATED, MEASURE_LIVE, MEASURE_SURVIVED};
    const struct heap *heap = &summary->heap;
    const struct breakdown_plan plan = {.grouping = heap_view_natural_grouping(heap),
                                        .row_limit = SITES_SHOWN};
    for (size_t index = 0; index < G_N_ELEMENTS(kinds); index++) {
        const struct measure measure = heap_view_usual_measure(heap, kinds[index]);
        if (measure_is_known(heap, measure)) {
            struct heap_view view = heap_view_make(heap, measure, plan);
            print_heap_view(heap, &view, out);
            heap_view_clear(&view);
        }
    }
}

char *describe_pause_survivors(const struct summary *summary, const struct pause *pause) {
    g_autoptr(owned_breakdown) sites = summary_pause_sites(summary, pause, SITES_SHOWN);
    if (!sites) {
        return NULL;
    }
    const uint64_t total = magnitude(sites->total.first);
    GString *sentence = g_string_new(NULL);
    g_string_printf(sentence, "%s survived", units_bytes(total).text);
    for (guint index = 0; index < MIN(sites->branches->len, (guint)SITES_SHOWN); index++) {
        const struct branch *branch = breakdown_branch(sites, index);
        if (index && magnitude(branch->total.first) < total / 100) {
            break;
        }
        g_autofree char *name = shortened_name(branch->name);
        g_string_append_printf(sentence, "%s %s from %s", index ? "," : ":",
                               share_of(magnitude(branch->total.first), total).text, name);
        if (branch->name->detail && branch->name->detail != branch->name->stem) {
            g_string_append_printf(sentence, " (%s)", branch->name->detail);
        }
    }
    return g_string_free(sentence, false);
}
