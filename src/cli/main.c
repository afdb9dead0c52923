/* Picks the subcommand. */
#include "cli/commands.h"

#include <errno.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>

static const struct command {
    const char *name;
    int (*run)(int count, char **arguments);
    const char *purpose;
} commands[] = {
    {"run", run_command, "record a program, then summarise its trace"},
    {"report", report_command, "summarise a trace: pauses, phases, collections and events"},
    {"counters", counters_command,
     "show counters, histograms, allocation classes and code objects"},
    {"heap", heap_command, "show what allocates, what stays alive and what grew"},
    {"dump", dump_command, "print the records of a trace in time order"},
    {"top", top_command, "watch a running program"},
    {"diff", diff_command, "compare the traces of two versions"},
    {"check", check_command, "hold traces to budgets, and fail if one is exceeded"},
    {"export", export_command, "convert a trace for Perfetto, pprof, Prometheus and others"},
    {"sql", sql_command, "query a trace's tables"},
};

static void print_usage(FILE *out) {
    fputs("Usage: tickmark COMMAND [ARGUMENTS]\n\n"
          "Shows where a garbage collector, allocator or runtime spends time and memory.\n\n"
          "Commands:\n",
          out);
    for (size_t index = 0; index < G_N_ELEMENTS(commands); index++) {
        fprintf(out, "  %-10s %s\n", commands[index].name, commands[index].purpose);
    }
    fputs("\nOptions:\n"
          "  --help     show this text; after a command, show that command's options\n"
          "  --version  show the version\n",
          out);
}

static int dispatch(int count, char **arguments) {
    const char *name = arguments[0];
    if (strcmp(name, "help") == 0 && count == 2) {
        arguments[0] = arguments[1];
        arguments[1] = "--help";
        name = arguments[0];
    }
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_usage(stdout);
        return STATUS_FINE;
    }
    if (strcmp(name, "--version") == 0) {
        puts("tickmark " TICKMARK_VERSION);
        return STATUS_FINE;
    }
    for (size_t index = 0; index < G_N_ELEMENTS(commands); index++) {
        if (strcmp(name, commands[index].name) == 0) {
            return commands[index].run(count, arguments);
        }
    }
    fprintf(stderr, "tickmark: '%s' is not a command; see 'tickmark --help'\n", name);
    return STATUS_UNUSABLE;
}

int main(int count, char **arguments) {
    if (count < 2) {
        print_usage(stderr);
        return STATUS_UNUSABLE;
    }
    int status = dispatch(count - 1, arguments + 1);
    if (status == STATUS_FINE && fflush(stdout) != 0) {
        fprintf(stderr, "tickmark: cannot write the output: %s\n", g_strerror(errno));
        return STATUS_UNUSABLE;
    }
    return status;
}
