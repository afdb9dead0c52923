#include "present/live/panel.h"

#include "present/live/sections.h"

#include "present/layout.h"

#include <stdlib.h>

/* A list is of no use without its empty line, its heading and one row. */
enum { LEAST_LIST_LINES = 3 };

/* Below this, wrapping would leave a word to a line. */
enum { LEAST_WIDTH = 20 };

#define CONTINUED "  "
#define CUT_MARK "..."

/* The first section is the headline, and the others are lists. */
struct panel {
    GPtrArray *sections; /* of char **, which are lines */
};

static struct panel *panel_new(void) {
    struct panel *panel = g_new(struct panel, 1);
    panel->sections = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    return panel;
}

/* Takes the text over. An empty line starts a section. */
static struct panel *panel_of_text(char *text) {
    struct panel *panel = panel_new();
    g_auto(GStrv) sections = g_strsplit(g_strchomp(text), "\n\n", 0);
    for (char **section = sections; *section; section++) {
        g_autofree char *spaced = g_strconcat(section == sections ? "" : "\n", *section, NULL);
        g_ptr_array_add(panel->sections, g_strsplit(spaced, "\n", 0));
    }
    free(text);
    return panel;
}

static FILE *open_text(char **text, size_t *size) {
    FILE *out = open_memstream(text, size);
    if (!out) {
        g_error("out of memory");
    }
    return out;
}

struct panel *panel_of_vitals(const struct vitals *vitals, bool ended) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_text(&text, &size);
    sections_print(vitals, ended, out);
    fclose(out);
    return panel_of_text(text);
}

struct panel *panel_of_message(const char *message) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_text(&text, &size);
    layout_paragraph(out, 0, 0, "%s", message);
    fclose(out);
    return panel_of_text(text);
}

void panel_free(struct panel *panel) {
    g_ptr_array_unref(panel->sections);
    g_free(panel);
}

/* The headline has what it needs, and then the lists take a row each in turn. */
void panel_fit(const struct panel *panel, int height, GPtrArray *lines) {
    char ***sections = (char ***)panel->sections->pdata;
    const guint count = panel->sections->len;
    int *shown = g_new0(int, count);
    for (bool grew = true; grew;) {
        grew = false;
        for (guint each = 0; each < count; each++) {
            const int length = (int)g_strv_length(sections[each]);
            const int step = !each ? height : shown[each] ? 1 : LEAST_LIST_LINES;
            const int more = MIN(step, length - shown[each]);
            if (more > 0 && more <= height) {
                shown[each] += more;
                height -= more;
                grew = true;
            }
        }
    }
    for (guint each = 0; each < count; each++) {
        for (int line = 0; line < shown[each]; line++) {
            g_ptr_array_add(lines, g_strdup(sections[each][line]));
        }
    }
    g_free(shown);
}

/* Breaks after a comma if it can, which keeps a figure with its name and its unit. */
static void add_wrapped(GStrvBuilder *lines, const char *line, int width) {
    for (const char *margin = ""; *line; margin = CONTINUED) {
        int used = 0;
        const char *end = layout_fit(line, width - (int)strlen(margin), &used);
        if (*end) {
            const char *comma = g_strrstr_len(line, end - line + 1, ", ");
            const char *space = g_strrstr_len(line, end - line + 1, " ");
            end = comma ? comma + 1 : space ? space : end;
        }
        g_autofree char *part = g_strdup_printf("%s%.*s", margin, (int)(end - line), line);
        g_strv_builder_add(lines, part);
        line = end + strspn(end, " ");
    }
}

static void add_cut(GStrvBuilder *lines, const char *line, int width) {
    int used = 0;
    const bool fits = !*layout_fit(line, width, &used);
    const char *end = layout_fit(line, width - (fits ? 0 : (int)strlen(CUT_MARK)), &used);
    g_autofree char *part =
        g_strdup_printf("%.*s%s", (int)(end - line), line, fits ? "" : CUT_MARK);
    g_strv_builder_add(lines, part);
}

void panel_fit_screen(const struct panel *panel, int width, int height, GPtrArray *lines) {
    if (width < LEAST_WIDTH) {
        panel_fit(panel, height, lines);
        return;
    }
    struct panel *narrow = panel_new();
    for (guint each = 0; each < panel->sections->len; each++) {
        g_autoptr(GStrvBuilder) section = g_strv_builder_new();
        for (char **line = panel->sections->pdata[each]; *line; line++) {
            (each ? add_cut : add_wrapped)(section, *line, width);
        }
        g_ptr_array_add(narrow->sections, g_strv_builder_end(section));
    }
    panel_fit(narrow, height, lines);
    panel_free(narrow);
}
