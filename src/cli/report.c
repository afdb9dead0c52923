/* tickmark report */
#include "present/report.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/summarise.h"
#include "present/warnings.h"

#include <unistd.h>

static const char usage[] =
    "Usage: tickmark report FILE [--json]\n\n"
    "Summarises a trace: pauses, mutator utilisation, phases, collections, the heap,\n"
    "gauges, events, and anything that was lost. FILE may be - for standard input.\n\n"
    "Options:\n"
    "  --json  print one JSON object, with exact figures\n";

/* A report holds its warnings, but whoever sends it to a file or a program may never look. */
static void warn_if_redirected(const struct summary *summary) {
    if (!isatty(STDOUT_FILENO)) {
        g_autoptr(GPtrArray) warnings = warnings_of_summary(summary);
        warnings_print(warnings, stderr);
    }
}

static void print_text(const struct summary *summary, FILE *out) {
    warn_if_redirected(summary);
    report_print_text(summary, out);
}

static void print_json(const struct summary *summary, FILE *out) {
    warn_if_redirected(summary);
    report_print_json(summary, out);
}

int report_command(int count, char **arguments) {
    static const struct option options[] = {
        {"json", no_argument, NULL, 'j'}, {"help", no_argument, NULL, 'h'}, {0}};
    g_autoptr(GError) error = NULL;
    summary_printer *print = print_text;
    for (int option = 0;
         (option = arguments_next_option(count, arguments, options, &error)) != -1;) {
        switch (option) {
        case 'j':
            print = print_json;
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
