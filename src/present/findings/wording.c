#include "present/findings/wording.h"

#include "present/units.h"

static void clear_wording(void *element) {
    struct wording *wording = element;
    g_free(wording->title);
    g_ptr_array_unref(wording->evidence);
    g_free(wording->next_step);
}

GArray *wordings_new(const struct findings *findings) {
    GArray *wordings = g_array_new(false, false, sizeof(struct wording));
    g_array_set_clear_func(wordings, clear_wording);
    const struct finding *finding = &findings->by_rule[RULE_LOST_EVENTS];
    if (finding->traces) {
        struct wording wording = {"lost_events", g_strdup("Lost events have spoiled some figures"),
                                  g_ptr_array_new_with_free_func(g_free),
                                  g_strdup("Record again, with fewer kinds of event.")};
        g_ptr_array_add(wording.evidence, g_strdup_printf("The records have %s gap%s.",
                                                          units_count(finding->loss.gaps).text,
                                                          plural(finding->loss.gaps)));
        g_array_append_val(wordings, wording);
    }
    return wordings;
}
