#include "present/page/page.h"

#include "present/counters_json.h"
#include "present/escape.h"
#include "present/page/assets.h"
#include "present/page/sections.h"
#include "present/report/report.h"

enum { LIST_LIMIT = 2000 };

static json_object *new_percentiles(const struct distribution *durations) {
    static const unsigned per_mille[] = {0,   100, 200, 300, 400, 500, 600, 700, 750, 800, 850, 900,
                                         925, 950, 965, 975, 985, 990, 993, 995, 997, 998, 999};
    json_object *list = json_object_new_array();
    for (size_t index = 0; durations->count && index < G_N_ELEMENTS(per_mille); index++) {
        APPEND(append_list(list), per_mille[index],
               distribution_percentile(durations, per_mille[index]));
    }
    return list;
}

static json_object *new_counters(const struct summary *summary,
                                 const struct timeline_fold *timeline) {
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_autoptr(GPtrArray) series = g_ptr_array_new();
    for (guint index = 0; timeline && index < timeline->counters.by_type->len; index++) {
        if (timeline->counters.by_type->pdata[index] && series->len < LIST_LIMIT / 4) {
            g_ptr_array_add(series, timeline->counters.by_type->pdata[index]);
        }
    }
    struct counters_page page = {.summary = summary, .series = series};
    counter_tables_init(&page.tables, summary->trace, all);
    const guint code_count = page.tables.code->len;
    g_array_set_size(page.tables.code, MIN(code_count, (guint)LIST_LIMIT));
    json_object *counters = counters_new_json(&page);
    put_figure(counters, "code_object_count", code_count);
    counter_tables_clear(&page.tables);
    return counters;
}

/* The report's JSON has only a runtime's own names for buckets that count in words. */
static json_object *new_sized_part(const struct trace *trace) {
    json_object *part = json_object_new_object();
    if (trace->sized_part && trace->size_buckets->len) {
        put(part, "name", new_string(trace->sized_part));
        put(part, "bins", new_bins(trace->size_buckets));
    }
    return part;
}

/* Three of its lists can be of any length, and the page has no use for them. */
static json_object *new_report(const struct summary *summary) {
    json_object *report = report_new_json(summary);
    json_object_object_del(report, "snapshots");
    json_object_object_del(report, "labels");
    json_object_object_del(report, "calls");
    return report;
}

static json_object *new_data(const struct summary *summary, const struct timeline_fold *timeline,
                             char *const *paths, size_t path_count) {
    json_object *data = json_object_new_object();
    json_object *files = put_list(data, "files");
    for (size_t index = 0; index < path_count; index++) {
        g_autofree char *name = g_path_get_basename(paths[index]);
        json_object_array_add(files, new_string(name));
    }
    struct page_names names;
    page_names_init(&names);
    put(data, "report", new_report(summary));
    put(data, "counters", new_counters(summary, timeline));
    put(data, "sized_part", new_sized_part(summary->trace));
    put(data, "percentiles", new_percentiles(&summary->pauses.all.durations));
    put(data, "timeline", timeline ? new_page_timeline(summary, timeline, &names) : NULL);
    put(data, "heap", new_page_heap(&summary->heap, timeline, &names));
    put(data, "held", json_object_new_boolean(summary->trace->profile.counts_held));
    put(data, "calls", new_page_calls(&summary->heap, &names));
    json_object_object_add(data, "names", page_names_finish(&names));
    return data;
}

/* Without a "<", nothing can end the element or begin a comment. The page may also go to a
   terminal. */
static void print_script(const char *attributes, json_object *value, FILE *out) {
    fprintf(out, "<script %s>", attributes);
    g_autofree char *text = escape_string(
        json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE), ESCAPE_BARE);
    for (const char *next = text; *next; next++) {
        if (*next == '<') {
            fputs("\\u003c", out);
        } else {
            putc(*next, out);
        }
    }
    fputs("</script>\n", out);
    json_object_put(value);
}

/* The modules import one another by these names, so they need no bundler. */
static json_object *new_import_map(void) {
    json_object *imports = json_object_new_object();
    for (const struct page_asset *asset = page_assets; asset->name; asset++) {
        if (g_str_has_suffix(asset->name, ".js")) {
            g_autofree char *code =
                g_base64_encode((const guchar *)asset->text, strlen(asset->text));
            g_autofree char *address = g_strconcat("data:text/javascript;base64,", code, NULL);
            g_autofree char *name = g_strconcat("#", asset->name, NULL);
            put(imports, name, new_string(address));
        }
    }
    json_object *map = json_object_new_object();
    put(map, "imports", imports);
    return map;
}

static void print_assets(const char *suffix, FILE *out) {
    for (const struct page_asset *asset = page_assets; asset->name; asset++) {
        if (g_str_has_suffix(asset->name, suffix)) {
            fputs(asset->text, out);
        }
    }
}

void page_print(const struct summary *summary, const struct timeline_fold *timeline,
                char *const *paths, size_t path_count, FILE *out) {
    print_assets("head.html", out);
    fputs("<style>\n", out);
    print_assets(".css", out);
    fputs("</style>\n<script type=\"text/plain\" id=\"licence\">\n", out);
    print_assets("LICENSE", out);
    fputs("</script>\n", out);
    print_script("type=\"application/json\" id=\"data\"",
                 new_data(summary, timeline, paths, path_count), out);
    print_script("type=\"importmap\"", new_import_map(), out);
    print_assets("body.html", out);
}
