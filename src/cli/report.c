/* tickmark report */
#include "present/report.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/summarise.h"

static const char usage[] =
    "Usage: tickmark report FILE [OPTIONS]\n\n"
    "Summarises a trace: pauses, mutator utilisation, phases, collections, the heap,\n"
    "gauges, events, and anything that was lost. FILE may be - for standard input.\n\n"
    "Options:\n"
    "  --json                print one JSON object, with exact figures\n"
    "  --executable PROGRAM  take function names from it, for a Spacetime profile\n"
    "  --tick-rate RATE      ticks a second, such as 2.4GHz, for MPS telemetry\n";

int report_command(int count, char **arguments) {
    static const struct option options[] = {{"json", no_argument, NULL, 'j'},
                                            {"tick-rate", required_argument, NULL, 'r'},
                                            {"executable", required_argument, NULL, 'e'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    g_autoptr(GError) error = NULL;
    struct read_options reading = {0};
    summary_printer *print = report_print_text;
    for (int option = 0;
         (option = arguments_next_option(count, arguments, options, &error)) != -1;) {
        switch (option) {
        case 'j':
            print = report_print_json;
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
    const char *path = arguments_file(count, arguments, &error);
    return path && summarise_file(path, reading, print, stdout, &error) ? STATUS_FINE
                                                                        : complain(error);
}
