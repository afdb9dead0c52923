/* tickmark counters */
#include "present/counters.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/summarise.h"
#include "present/warnings.h"

static const char usage[] =
    "Usage: tickmark counters FILE [OPTIONS]\n\n"
    "Shows counters by group, histograms, allocation classes and the busiest code\n"
    "objects. FILE may be - for standard input.\n\n"
    "Options:\n"
    "  --name NAMES  only these counters or groups, such as entries,returns\n"
    "  --over-time   each counter's sum and rate, as sampled at the collections\n"
    "  --all         every row, with zeros, and every sample\n"
    "  --tick-rate RATE\n"
    "                ticks a second, such as 2.4GHz, for MPS telemetry\n"
    "  --json        print one JSON object, with exact figures\n\n"
    "Examples:\n"
    "  tickmark counters gc.tmk --name entries --over-time\n"
    "  tickmark counters program.ticky --all\n";

enum { TEXT_POINTS = 24, JSON_POINTS = 1024, ALL_POINTS = 1 << 20 };

struct request {
    const char *path;
    struct read_options reading;
    GPtrArray *names;
    bool over_time;
    bool all;
    bool json;
};

static bool take_option(void *context, int option, GError **error) {
    (void)error;
    struct request *request = context;
    if (option == 'n') {
        arguments_add_list(request->names, optarg);
    }
    request->json |= option == 'j';
    request->all |= option == 'A';
    request->over_time |= option == 't';
    return true;
}

static bool parse(struct request *request, int count, char **arguments, GError **error) {
    static const struct option options[] = {
        {"json", no_argument, NULL, 'j'},
        {"all", no_argument, NULL, 'A'},
        {"over-time", no_argument, NULL, 't'},
        {"name", required_argument, NULL, 'n'},
        {0},
    };
    const struct syntax syntax = {usage, options, take_option};
    if (!arguments_read(count, arguments, &syntax, request, &request->reading, error)) {
        return false;
    }
    request->path = arguments_file(count, arguments, error);
    return request->path;
}

/* A misspelt name would otherwise look like something that never happened. */
static void warn_of_unknown(const struct trace *trace, const GPtrArray *names) {
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    for (guint index = 0; index < names->len; index++) {
        const char *name = names->pdata[index];
        bool known = false;
        for (guint each = 0; !known && each < trace->types->len; each++) {
            const struct record_type *type = trace->types->pdata[each];
            known = type->summed_bins &&
                    (strcmp(name, type->name) == 0 || g_strcmp0(name, type->group) == 0);
        }
        if (!known) {
            g_ptr_array_add(warnings, g_strdup_printf("No counter or group is called '%s'.", name));
        }
    }
    warnings_print(warnings, stderr);
}

static int compare_series(const void *left_pointer, const void *right_pointer) {
    const struct series *left = *(void *const *)left_pointer;
    const struct series *right = *(void *const *)right_pointer;
    return strcmp(left->type->name, right->type->name);
}

static GPtrArray *choose_series(const struct series_set *set, GPtrArray *names) {
    GPtrArray *chosen = g_ptr_array_new();
    for (guint index = 0; index < set->by_type->len; index++) {
        struct series *series = set->by_type->pdata[index];
        if (series && counter_is_wanted(series->type, names)) {
            g_ptr_array_add(chosen, series);
        }
    }
    g_ptr_array_sort(chosen, compare_series);
    return chosen;
}

static bool print_file(const struct request *request, GError **error) {
    const uint32_t points = request->all ? ALL_POINTS : request->json ? JSON_POINTS : TEXT_POINTS;
    const struct summary_wishes wishes = {.series_points = request->over_time ? points : 0};
    struct summary *summary = summary_of_file(request->path, request->reading, &wishes, error);
    if (!summary) {
        return false;
    }
    g_autoptr(GPtrArray) series =
        request->over_time ? choose_series(&summary->series, request->names) : NULL;
    struct counters_page page = {.summary = summary, .series = series, .all = request->all};
    counter_tables_init(&page.tables, summary->trace, request->names);
    g_autoptr(GPtrArray) warnings = warnings_of_counters(summary);
    warn_if_redirected(warnings, stdout);
    warn_of_unknown(summary->trace, request->names);
    (request->json ? counters_print_json : counters_print_text)(&page, stdout);
    const bool written = output_is_written(stdout, error);
    counter_tables_clear(&page.tables);
    summary_of_file_free(summary);
    return written;
}

int counters_command(int count, char **arguments) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    struct request request = {.names = names};
    if (!parse(&request, count, arguments, &error)) {
        return status_after(error);
    }
    return print_file(&request, &error) ? STATUS_FINE : complain(error);
}
