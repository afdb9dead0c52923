/* tickmark report */
#include "present/report.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/summarise.h"

static const char usage[] =
    "Usage: tickmark report FILE [--json]\n\n"
    "Summarises a trace: pauses, mutator utilisation, phases, collections, the heap,\n"
    "gauges, events, and anything that was lost. FILE may be - for standard input.\n\n"
    "Options:\n"
    "  --json  print one JSON object, with exact figures\n";

int report_command(int count, char **arguments) {
    static const struct option options[] = {
        {"json", no_argument, NULL, 'j'}, {"help", no_argument, NULL, 'h'}, {0}};
    g_autoptr(GError) error = NULL;
    summary_printer *print = report_print_text;
    for (int option = 0;
         (option = arguments_next_option(count, arguments, options, &error)) != -1;) {
        switch (option) {
        case 'j':
            print = report_print_json;
            break;
        case 'h':
            fputs(usage, stdout);
            return STATUS_FINE;
        default:
            return complain(error);
        }
    }
    const char *path = arguments_file(count, arguments, &error);
    return path && summarise_file(path, print, stdout, &error) ? STATUS_FINE : complain(error);
}
