/* GitHub's Markdown. All text from a trace is in code spans, where nothing is markup, a link or a
   mention. */
#include "present/compare/diff.h"

#include "present/compare/diff_wording.h"
#include "present/escape.h"

static void print_code(const char *text, bool in_table, FILE *out) {
    g_autofree char *escaped = escape_string(text, ESCAPE_BARE);
    g_autoptr(GString) code = g_string_new(NULL);
    size_t longest = 0;
    size_t run = 0;
    for (const char *byte = escaped; *byte; byte++) {
        run = *byte == '`' ? run + 1 : 0;
        longest = MAX(longest, run);
        /* A bar ends its cell even inside a code span. */
        if (in_table && *byte == '|') {
            g_string_append_c(code, '\\');
        }
        g_string_append_c(code, *byte);
    }
    g_autofree char *fence = g_strnfill(longest + 1, '`');
    const char *padding = longest || !code->len || *code->str == ' ' ? " " : "";
    fprintf(out, "%s%s%s%s%s", fence, padding, code->str, padding, fence);
}

static void print_overview(const struct comparison *comparison, FILE *out) {
    const uint32_t *counts = comparison->run_counts;
    g_autofree char *conclusion = wording_conclusion(comparison);
    fprintf(out, "## %u old run%s against %u new\n\n%s\n", counts[SIDE_OLD],
            plural(counts[SIDE_OLD]), counts[SIDE_NEW], conclusion);
    g_autofree char *site = NULL;
    g_autofree char *growth = NULL;
    if (wording_retainer(comparison, &site, &growth)) {
        fputs("\nLive memory grew most at ", out);
        print_code(site, false, out);
        fprintf(out, ": %s.\n", growth);
    }
    g_autoptr(GArray) remarks = wording_remarks(comparison, true);
    for (guint index = 0; index < remarks->len; index++) {
        const struct remark *remark = &g_array_index(remarks, struct remark, index);
        fprintf(out, "%s- **%s**", index ? "" : "\n", remark->kind);
        if (remark->whose) {
            fputs(" on ", out);
            print_code(remark->whose, false, out);
        }
        fputs(": ", out);
        print_code(remark->sentence, false, out);
        fputc('\n', out);
    }
}

/* Two tildes would strike out what lies between them. */
static void print_figure(struct quantity figure, FILE *out) {
    fprintf(out, " | %s%s", *figure.text == '~' ? "\\" : "", figure.text);
}

static void print_row(const struct change *change, bool intervals, FILE *out) {
    const struct cells cells = wording_cells(change);
    fputs("| ", out);
    if (change->section == SECTION_PAUSES || change->section == SECTION_TOTALS) {
        fputs(change->label, out);
    } else if (*cells.window.text) {
        fputs(cells.window.text, out);
    } else {
        print_code(change->label, true, out);
    }
    if (change->site->function) {
        fputs(" in ", out);
        print_code(change->site->function, true, out);
    }
    print_figure(cells.values[SIDE_OLD], out);
    print_figure(cells.values[SIDE_NEW], out);
    print_figure(cells.change, out);
    if (*cells.percent.text) {
        fprintf(out, " (%s)", cells.percent.text);
    }
    if (intervals) {
        fprintf(out, " | %s%s%s", cells.low.text, *cells.low.text ? " to " : "", cells.high.text);
    }
    const char *stress = change->verdict == VERDICT_WORSE ? "**" : "";
    fprintf(out, " | %s%s%s |\n", stress, cells.verdict, stress);
}

static void print_section(const struct comparison *comparison, enum section section, bool all,
                          FILE *out) {
    const GArray *changes = comparison->changes[section];
    g_autofree char *rest = NULL;
    const guint shown = wording_rows_shown(changes, all, &rest);
    const bool intervals = comparison_knows_noise(comparison);
    fprintf(out, "\n### %s\n", wording_title(section));
    if (shown) {
        fprintf(out, "\n| %s | old | new | change |%s verdict |\n|---|--:|--:|--:|%s---|\n",
                wording_rows_are(changes), intervals ? " interval |" : "", intervals ? "--:|" : "");
    }
    for (guint index = 0; index < shown; index++) {
        print_row(change_at(changes, index), intervals, out);
    }
    if (rest) {
        fprintf(out, "\n%s\n", rest);
    }
    g_autoptr(GPtrArray) caveats = wording_caveats(comparison, changes, shown);
    for (guint index = 0; index < caveats->len; index++) {
        fprintf(out, "\n%s\n", (const char *)caveats->pdata[index]);
    }
}

void diff_print_markdown(const struct comparison *comparison, bool all, FILE *out) {
    print_overview(comparison, out);
    for (enum section section = 0; section < SECTION_COUNT; section++) {
        if (comparison->changes[section]->len) {
            print_section(comparison, section, all, out);
        }
    }
    g_autofree char *method = wording_method(comparison);
    fprintf(out, "\n%s\n", method);
}
