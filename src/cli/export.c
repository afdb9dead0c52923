/* tickmark export */
#include "cli/export.h"

#include "base/error.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/export_metrics.h"
#include "cli/export_profile.h"
#include "cli/export_tables.h"
#include "cli/export_timeline.h"

/* Profiles and metrics take several traces, and have options of their own. */
enum family { ONE_TRACE, PROFILES, METRICS };

static const struct format {
    const char *name;
    exporter *run;
    enum family family;
    const char *purpose;
} formats[] = {
    {"perfetto", export_perfetto, ONE_TRACE, "threads, phases, events and gauges, for Perfetto"},
    {"chrome", export_chrome, ONE_TRACE, "the same as JSON, for viewers of Chrome's traces"},
    {"ctf", export_ctf, ONE_TRACE, "the same as a folder, for babeltrace2"},
    {"pprof", export_pprof, PROFILES, "heap profiles and call counts, for pprof"},
    {"folded", export_folded, PROFILES, "the same as stacks, for flame graphs"},
    {"sqlite", export_sqlite, ONE_TRACE, "a database of the tables that 'tickmark sql' queries"},
    {"csv", export_csv, ONE_TRACE, "the same as a folder, with a file for each table"},
    {"openmetrics", export_openmetrics, METRICS, "pause histograms, heap figures and counters"},
    {"prometheus", export_prometheus, METRICS, "the same in the format of node_exporter's files"},
    {0},
};

static char *make_usage(void) {
    GString *usage = g_string_new(
        "Usage: tickmark export FILE... --to FORMAT -o OUT [OPTIONS]\n\n"
        "Converts a trace for another tool. FILE may be - for standard input, and OUT may\n"
        "be - for standard output. Formats with a * combine several traces.\n\n"
        "Formats:\n");
    for (const struct format *format = formats; format->name; format++) {
        g_string_append_printf(usage, "  %-12s%c %s\n", format->name,
                               format->family == ONE_TRACE ? ' ' : '*', format->purpose);
    }
    g_string_append(
        usage, "\nOptions:\n"
               "  --to FORMAT       one of the formats above\n"
               "  -o, --output OUT  the file or folder to write\n"
               "  --weight FIGURE   what a profile shows: alloc_space, alloc_objects,\n"
               "                    peak_space, peak_objects, inuse_space, inuse_objects,\n"
               "                    survived_space, calls or code_alloc_space\n"
               "  --label NAME=VALUE\n"
               "                    add a label to every metric; may be repeated\n"
               "  --interval TIME   refresh the metrics of a running program, such as every 5s\n"
               "  --executable PROGRAM\n"
               "                    take function names from it, for a Spacetime profile\n"
               "  --tick-rate RATE  ticks a second, such as 2.4GHz, for MPS telemetry\n\n"
               "Examples:\n"
               "  tickmark export gc.tmk --to perfetto -o gc.pftrace\n"
               "  tickmark export worker-*.tmk --to pprof -o heap.pb.gz\n"
               "  tickmark export heap.tmk --to folded --weight calls -o - | flamegraph.pl\n"
               "  tickmark export gc.tmk --to prometheus -o gc.prom --interval 5s --label id=7\n");
    return g_string_free(usage, false);
}

struct command_line {
    struct export_request request;
    const struct format *format;
};

static bool take_format(struct command_line *line, GError **error) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (line->format = formats; line->format->name; line->format++) {
        if (strcmp(optarg, line->format->name) == 0) {
            return true;
        }
        g_string_append_printf(names, "%s, ", line->format->name);
    }
    return fail(error, "--to needs one of %snot '%s'", names->str, optarg);
}

static bool take_option(void *context, int option, GError **error) {
    struct command_line *line = context;
    struct export_request *request = &line->request;
    switch (option) {
    case 't':
        return take_format(line, error);
    case 'o':
        request->output = optarg;
        return true;
    case 'w':
        request->weight = optarg;
        return true;
    case 'l':
        g_ptr_array_add(request->labels, optarg);
        return true;
    case 'E':
        return arguments_duration("--interval", optarg, &request->interval_ns, error) &&
               (request->interval_ns || fail(error, "--interval needs a time above 0"));
    default:
        return false;
    }
}

static bool check_and_run(const struct command_line *line, GError **error) {
    const struct export_request *request = &line->request;
    const char *missing = !request->input_count ? "a trace file"
                          : !line->format       ? "--to FORMAT"
                          : !request->output    ? "-o OUT"
                                                : NULL;
    if (missing) {
        return fail(error, "export needs %s; see 'tickmark export --help'", missing);
    }
    if (request->weight && line->format->family != PROFILES) {
        return fail(error, "--weight goes only with --to pprof or --to folded");
    }
    if ((request->labels->len || request->interval_ns) && line->format->family != METRICS) {
        return fail(error, "%s goes only with --to openmetrics or --to prometheus",
                    request->interval_ns ? "--interval" : "--label");
    }
    if (request->input_count > 1 && line->format->family == ONE_TRACE) {
        return fail(error, "--to %s takes one trace, not %zu; export each by itself",
                    line->format->name, request->input_count);
    }
    return line->format->run(request, error);
}

static bool parse(struct command_line *line, int count, char **arguments, GError **error) {
    static const struct option options[] = {
        {"to", required_argument, NULL, 't'},       {"output", required_argument, NULL, 'o'},
        {"weight", required_argument, NULL, 'w'},   {"label", required_argument, NULL, 'l'},
        {"interval", required_argument, NULL, 'E'}, {0},
    };
    g_autofree char *usage = make_usage();
    const struct syntax syntax = {usage, options, take_option};
    if (!arguments_read(count, arguments, &syntax, line, &line->request.reading, error)) {
        return false;
    }
    line->request.inputs = arguments + optind;
    line->request.input_count = (size_t)(count - optind);
    return true;
}

int export_command(int count, char **arguments) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
    struct command_line line = {.request.labels = labels};
    if (!parse(&line, count, arguments, &error)) {
        return status_after(error);
    }
    return check_and_run(&line, &error) ? STATUS_FINE : complain(error);
}
