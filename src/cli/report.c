/* tickmark report */
#include "present/report/report.h"
#include "base/error.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/report_page.h"
#include "cli/summarise.h"

static const char usage[] =
    "Usage: tickmark report FILE... [OPTIONS]\n\n"
    "Summarises a trace: pauses, mutator utilisation, phases, collections, the heap,\n"
    "gauges, events, and anything that was lost. FILE may be - for standard input.\n"
    "Several traces, such as those of a server's workers, are combined.\n\n"
    "Options:\n"
    "  --json                print one JSON object, with exact figures\n"
    "  --html OUT            write one page that works offline; OUT may be -\n"
    "  --executable PROGRAM  take function names from it, for a Spacetime profile\n"
    "  --tick-rate RATE      ticks a second, such as 2.4GHz, for MPS telemetry\n\n"
    "Examples:\n"
    "  tickmark report gc.tmk\n"
    "  tickmark report gc.tmk --html gc.html\n"
    "  tickmark report gc.tmk gc.tmk.* --json\n";

struct request {
    summary_printer *print;
    const char *page;
};

static bool take_option(void *context, int option, GError **error) {
    struct request *request = context;
    if (option == 'j') {
        request->print = report_print_json;
    } else {
        request->page = optarg;
    }
    return !request->page || request->print == report_print_text ||
           fail(error, "give --json or --html, not both");
}

int report_command(int count, char **arguments) {
    static const struct option options[] = {
        {"json", no_argument, NULL, 'j'}, {"html", required_argument, NULL, 'p'}, {0}};
    static const struct syntax syntax = {usage, options, take_option};
    g_autoptr(GError) error = NULL;
    struct read_options reading = {0};
    struct request request = {.print = report_print_text};
    if (!arguments_read(count, arguments, &syntax, &request, &reading, &error)) {
        return status_after(error);
    }
    char *const *paths = arguments + optind;
    const size_t path_count = (size_t)(count - optind);
    const bool fine =
        (path_count || arguments_file(count, arguments, &error)) &&
        (request.page ? report_page(paths, path_count, reading, request.page, &error)
                      : summarise_files(paths, path_count, reading, request.print, stdout, &error));
    return fine ? STATUS_FINE : complain(error);
}
