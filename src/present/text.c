#include "present/text.h"

#include <inttypes.h>
#include <math.h>

enum { BAR_WIDTH = 20, LOCATION_WIDTH = 18, BASE_NAME_WIDTH = 28, FILE_WIDTH = 44 };

void print_title(const struct summary *summary, const char *more, const GPtrArray *warnings,
                 FILE *out) {
    const struct trace *trace = summary->trace;
    g_autoptr(GString) title = g_string_new(trace->program ? trace->program : "Trace");
    if (trace->pid) {
        g_string_append_printf(title, " (pid %" PRIu64 ")", trace->pid);
    }
    /* A file of totals alone has neither threads nor times. */
    if (summary->duration_ns || trace->threads->len) {
        g_string_append_printf(title, ": %s%s", units_duration(summary->duration_ns).text, more);
    }
    layout_paragraph(out, 0, INDENT, "%s", title->str);
    for (uint32_t index = 0; index < warnings->len; index++) {
        layout_paragraph(out, 0, INDENT, "Warning: %s", (const char *)warnings->pdata[index]);
    }
    for (uint32_t index = 0; index < trace->notes->len; index++) {
        layout_paragraph(out, 0, INDENT, "Note: %s", (const char *)trace->notes->pdata[index]);
    }
}

void print_heading(FILE *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *heading = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fputc('\n', out);
    layout_paragraph(out, 0, INDENT, "%s", heading);
}

struct quantity share_of(uint64_t part, uint64_t whole) {
    return whole ? units_percent((double)part / (double)whole) : (struct quantity){"-"};
}

char *bar_of(uint64_t part, uint64_t whole) {
    const double share = whole ? (double)MIN(part, whole) / (double)whole : 0;
    return g_strnfill((size_t)lround(share * BAR_WIDTH), '#');
}

char *shortened_name(const struct place_name *name) {
    const glong width = name->grouping == BY_FILE ? FILE_WIDTH : LOCATION_WIDTH;
    const char *rest = name->stem;
    glong length = g_utf8_strlen(rest, -1);
    if ((name->grouping != BY_SITE && name->grouping != BY_FILE) || length <= width) {
        return place_name_text(name);
    }
    /* Whole folders go first, and the file's own name is cut only if it is very long. */
    for (const char *slash = NULL; length > width && (slash = strchr(rest + 1, '/'));
         rest = slash) {
        length -= g_utf8_pointer_to_offset(rest, slash);
    }
    rest = g_utf8_offset_to_pointer(rest, MAX(length - MAX(width, BASE_NAME_WIDTH), 0));
    return g_strconcat(rest == name->stem ? "" : "...", rest, name->suffix, NULL);
}
