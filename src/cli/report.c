/* tickmark report */
#include "present/report.h"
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

int report_command(int count, char **arguments) {
    static const struct option options[] = {{"json", no_argument, NULL, 'j'},
                                            {"html", required_argument, NULL, 'p'},
                                            {"tick-rate", required_argument, NULL, 'r'},
                                            {"executable", required_argument, NULL, 'e'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    g_autoptr(GError) error = NULL;
    struct read_options reading = {0};
    summary_printer *print = report_print_text;
    const char *page = NULL;
    for (int option = 0;
         (option = arguments_next_option(count, arguments, options, &error)) != -1;) {
        switch (option) {
        case 'j':
            print = report_print_json;
            break;
        case 'p':
            page = optarg;
            break;
        case 'r':
            if (!arguments_tick_rate(optarg, &reading.tick_rate, &error)) {
                return complain(error);
            }
            break;
        case 'e':
            reading.executable = optarg;
            break;
        case 'h':
            fputs(usage, stdout);
            return STATUS_FINE;
        default:
            return complain(error);
        }
    }
    if (page && print == report_print_json) {
        fail(&error, "give --json or --html, not both");
        return complain(error);
    }
    char *const *paths = arguments + optind;
    const size_t path_count = (size_t)(count - optind);
    const bool fine = (path_count || arguments_file(count, arguments, &error)) &&
                      (page ? report_page(paths, path_count, reading, page, &error)
                            : summarise_files(paths, path_count, reading, print, stdout, &error));
    return fine ? STATUS_FINE : complain(error);
}
