#include "present/compare/diff.h"

#include "present/compare/diff_wording.h"
#include "present/text.h"

static void print_side(const struct comparison *comparison, enum side side, FILE *out) {
    const uint32_t count = comparison->run_counts[side];
    const struct figures *first =
        comparison->runs->pdata[side == SIDE_OLD ? 0 : comparison->run_counts[SIDE_OLD]];
    const struct quantity more = units_format(" and %u more", count - 1);
    layout_paragraph(out, 0, INDENT, "%s: %s%s", side == SIDE_OLD ? "Old" : "New", first->path,
                     count > 1 ? more.text : "");
}

static void print_overview(const struct comparison *comparison, FILE *out) {
    print_side(comparison, SIDE_OLD, out);
    print_side(comparison, SIDE_NEW, out);
    g_autoptr(GArray) remarks = wording_remarks(comparison, true);
    for (guint index = 0; index < remarks->len; index++) {
        const struct remark *remark = &g_array_index(remarks, struct remark, index);
        layout_paragraph(out, 0, INDENT, "%s%s%s: %s", remark->kind, remark->whose ? " on " : "",
                         remark->whose ? remark->whose : "", remark->sentence);
    }
    g_autofree char *conclusion = wording_conclusion(comparison);
    print_heading(out, "%s", conclusion);
    g_autofree char *site = NULL;
    g_autofree char *growth = NULL;
    if (wording_retainer(comparison, &site, &growth)) {
        layout_paragraph(out, 0, INDENT, "Live memory grew most at %s: %s.", site, growth);
    }
}

/* A table has no room for folders. */
static const char *short_label(const struct change *change) {
    const char *slash = change->site->line ? strrchr(change->label, '/') : NULL;
    return slash ? slash + 1 : change->label;
}

/* Beside an interval there is room for the change only one way. */
static void add_row(struct table *table, const struct change *change, bool intervals) {
    const struct cells cells = wording_cells(change);
    g_autofree char *label =
        g_strjoin(" ", *cells.window.text ? cells.window.text : short_label(change),
                  change->site->function, NULL);
    g_autofree char *interval =
        *cells.low.text ? g_strconcat(cells.low.text, "..", cells.high.text, NULL) : g_strdup("");
    const char *proportion = *cells.percent.text ? cells.percent.text : cells.change.text;
    TABLE_ADD(table, label, cells.values[SIDE_OLD].text, cells.values[SIDE_NEW].text,
              intervals ? proportion : cells.change.text, intervals ? interval : cells.percent.text,
              change->verdict == VERDICT_NOISE ? "noise" : cells.verdict);
}

static void print_section(const struct comparison *comparison, enum section section, bool all,
                          FILE *out) {
    const GArray *changes = comparison->changes[section];
    g_autofree char *rest = NULL;
    const guint shown = wording_rows_shown(changes, all, &rest);
    const bool intervals = comparison_knows_noise(comparison);
    print_heading(out, "%s", wording_title(section));
    struct table *table = table_new("lrrrrL");
    if (shown) {
        TABLE_ADD(table, wording_rows_are(changes), "old", "new", "change",
                  intervals ? "interval" : "", "");
    }
    for (guint index = 0; index < shown; index++) {
        add_row(table, change_at(changes, index), intervals);
    }
    table_finish(table, out);
    g_autoptr(GPtrArray) caveats = wording_caveats(comparison, changes, shown);
    if (rest) {
        g_ptr_array_insert(caveats, 0, g_steal_pointer(&rest));
    }
    for (guint index = 0; index < caveats->len; index++) {
        layout_paragraph(out, INDENT, 2 * INDENT, "%s", (const char *)caveats->pdata[index]);
    }
}

void diff_print_text(const struct comparison *comparison, bool all, FILE *out) {
    print_overview(comparison, out);
    for (enum section section = 0; section < SECTION_COUNT; section++) {
        if (comparison->changes[section]->len) {
            print_section(comparison, section, all, out);
        }
    }
    g_autofree char *method = wording_method(comparison);
    fputc('\n', out);
    layout_paragraph(out, 0, 0, "%s", method);
}
