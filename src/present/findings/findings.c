#include "present/findings/findings.h"

#include "present/findings/wording.h"
#include "present/text.h"

enum { BODY_INDENT = INDENT + sizeof "1. " - 1 };

void print_findings(const struct findings *findings, FILE *out) {
    g_autoptr(GArray) wordings = wordings_new(findings);
    if (wordings->len) {
        print_heading(out, "Findings");
    }
    for (guint index = 0; index < wordings->len; index++) {
        const struct wording *wording = &g_array_index(wordings, struct wording, index);
        layout_paragraph(out, INDENT, BODY_INDENT, "%u. %s", index + 1, wording->title);
        for (guint line = 0; line < wording->evidence->len; line++) {
            layout_paragraph(out, BODY_INDENT, BODY_INDENT + INDENT, "- %s",
                             (const char *)wording->evidence->pdata[line]);
        }
        layout_paragraph(out, BODY_INDENT, BODY_INDENT, "Next: %s", wording->next_step);
    }
}

void put_findings(json_object *report, const struct findings *findings) {
    g_autoptr(GArray) wordings = wordings_new(findings);
    json_object *list = json_object_new_array();
    for (guint index = 0; index < wordings->len; index++) {
        const struct wording *wording = &g_array_index(wordings, struct wording, index);
        json_object *object = append_object(list);
        put(object, "rule", new_string(wording->rule));
        put(object, "title", new_string(wording->title));
        put(object, "evidence", new_strings(wording->evidence));
        put(object, "next_step", new_string(wording->next_step));
    }
    json_object_object_add(report, "findings", list);
}
