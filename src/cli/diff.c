/* tickmark diff */
#include "present/compare/diff.h"
#include "analyse/combine/strays.h"
#include "analyse/compare/sites.h"
#include "base/error.h"
#include "cli/amounts.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/summarise.h"
#include "present/compare/diff_wording.h"
#include "present/warnings.h"

static const char usage[] =
    "Usage: tickmark diff OLD NEW [OPTIONS]\n"
    "       tickmark diff OLD... --vs NEW... [OPTIONS]\n\n"
    "Compares pauses, utilisation, phases, counters and the heap by site, largest\n"
    "change first. Each file is one run. Several runs a side give confidence\n"
    "intervals, which tell a change from noise; five or more are best.\n\n"
    "Options:\n"
    "  --vs                  the files before it are old, and those after it new\n"
    "  --json                print one JSON object, with every figure\n"
    "  --markdown            print tables for a pull request\n"
    "  --all                 show every row\n"
    "  --threshold PERCENT   call a change of up to this small; 1% unless told\n"
    "  --executable PROGRAM  take function names from it, for a Spacetime profile;\n"
    "                        a second one is for the new side\n"
    "  --tick-rate RATE      ticks a second, such as 2.4GHz, for MPS telemetry\n\n"
    "Examples:\n"
    "  tickmark diff before.tmk after.tmk\n"
    "  tickmark diff old/*.tmk --vs new/*.tmk --markdown > comment.md\n";

struct request {
    char **arguments;
    int divider; /* the index of what was typed after --vs, or 0 */
    char **paths;
    size_t counts[SIDE_COUNT];
    struct read_options reading;
    const char *new_executable;
    long double threshold_percent;
    bool json;
    bool markdown;
    bool all;
};

/* getopt moves the files to the end, in order, so the old ones are those typed before --vs. */
static bool find_sides(struct request *request, int count, char **arguments, char *const *typed,
                       GError **error) {
    const int divider = request->divider;
    const size_t files = (size_t)(count - optind);
    size_t old = divider ? 0 : 1;
    request->paths = arguments + optind;
    for (int index = 1; index < divider && old < files; index++) {
        old += typed[index] == request->paths[old];
    }
    if (divider ? !old || old == files : files != SIDE_COUNT) {
        return fail(error, "diff takes OLD NEW, or several runs as OLD... --vs NEW...; see "
                           "'tickmark diff --help'");
    }
    request->counts[SIDE_OLD] = old;
    request->counts[SIDE_NEW] = files - old;
    /* A run that counted twice would make the noise look smaller than it is. */
    return files_are_distinct(request->paths, old, error) &&
           files_are_distinct(request->paths + old, files - old, error);
}

static bool take_option(void *context, int option, GError **error) {
    struct request *request = context;
    if (option == 'v' && request->divider) {
        return fail(error, "diff compares two sides, so give --vs once");
    }
    request->divider = option == 'v' ? optind : request->divider;
    request->json |= option == 'j';
    request->markdown |= option == 'm';
    request->all |= option == 'A';
    if (option == 'e') {
        request->new_executable = optarg;
        request->reading.executable =
            request->reading.executable ? request->reading.executable : optarg;
    }
    if (option == 't') {
        g_autofree char *value = amounts_take_value(request->arguments);
        return amounts_percent("--threshold", value, &request->threshold_percent, error);
    }
    return true;
}

static bool parse(struct request *request, int count, char **arguments, GError **error) {
    static const struct option options[] = {
        {"vs", no_argument, NULL, 'v'},
        {"json", no_argument, NULL, 'j'},
        {"markdown", no_argument, NULL, 'm'},
        {"all", no_argument, NULL, 'A'},
        {"threshold", required_argument, NULL, 't'},
        {"executable", required_argument, NULL, 'e'},
        {0},
    };
    g_autofree char **typed = g_memdup2(arguments, (size_t)count * sizeof *arguments);
    const struct syntax syntax = {usage, options, take_option};
    if (!arguments_read(count, arguments, &syntax, request, &request->reading, error)) {
        return false;
    }
    if (request->json && request->markdown) {
        return fail(error, "give --json or --markdown, but not both");
    }
    return find_sides(request, count, arguments, typed, error);
}

/* Only one summary is in memory at a time. */
static bool read_runs(const struct request *request, struct sites *sites, GPtrArray *runs,
                      GError **error) {
    struct read_options reading = request->reading;
    g_autoptr(GHashTable) seen = strays_new_runs();
    for (size_t index = 0; index < request->counts[SIDE_OLD] + request->counts[SIDE_NEW]; index++) {
        if (index == request->counts[SIDE_OLD]) {
            reading.executable = request->new_executable;
            g_hash_table_remove_all(seen);
        }
        const char *path = request->paths[index];
        struct summary *summary =
            summary_of_file(path, reading, &(struct summary_wishes){0}, error);
        if (!summary) {
            return false;
        }
        g_autofree char *copied = strays_notice_copy(seen, summary, path);
        if (copied) {
            trace_warn((struct trace *)summary->trace, "%s", copied);
        }
        struct figures *figures = figures_new(summary, path);
        sites_gather(sites, figures, summary);
        g_ptr_array_extend_and_steal(figures->warnings, warnings_of_summary(summary));
        g_ptr_array_add(runs, figures);
        summary_of_file_free(summary);
    }
    sites_match(sites, runs);
    return true;
}

static void warn_of_runs(const struct comparison *comparison) {
    g_autoptr(GArray) remarks = wording_remarks(comparison, false);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    for (guint index = 0; index < remarks->len; index++) {
        const struct remark *remark = &g_array_index(remarks, struct remark, index);
        g_ptr_array_add(warnings, remark->whose
                                      ? g_strconcat(remark->whose, ": ", remark->sentence, NULL)
                                      : g_strdup(remark->sentence));
    }
    warn_if_redirected(warnings, stdout);
}

int diff_command(int count, char **arguments) {
    g_autoptr(GError) error = NULL;
    struct request request = {.arguments = arguments, .threshold_percent = 1};
    if (!parse(&request, count, arguments, &error)) {
        return status_after(error);
    }
    g_autoptr(owned_sites) sites = sites_new();
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func(figures_free);
    if (!read_runs(&request, sites, runs, &error)) {
        return complain(error);
    }
    struct comparison *comparison = comparison_new(runs, (uint32_t)request.counts[SIDE_OLD],
                                                   (double)(request.threshold_percent / 100));
    warn_of_runs(comparison);
    if (request.json) {
        diff_print_json(comparison, stdout);
    } else {
        (request.markdown ? diff_print_markdown : diff_print_text)(comparison, request.all, stdout);
    }
    comparison_free(comparison);
    return output_is_written(stdout, &error) ? STATUS_FINE : complain(error);
}
