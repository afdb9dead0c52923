/* What the subcommands share in reading arguments and reporting failure. */
#pragma once

#include "read/open.h"

#include <getopt.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* What a command that reads traces has besides --help, --tick-rate and --executable. */
struct syntax {
    const char *usage;
    const struct option *options;
    bool (*take)(void *request, int option, GError **error); /* any value is in `optarg` */
};

/* Reads all the options, and leaves `optind` at the other arguments. Returns false if the command
   is over: with an error, or else because it has printed its help. */
bool arguments_read(int count, char **arguments, const struct syntax *syntax, void *request,
                    struct read_options *reading, GError **error);

/* The one argument that is left after the options, or NULL with an error. */
const char *arguments_file(int count, char **arguments, GError **error);

/* Adds a copy of each item of a list such as "a,b". */
void arguments_add_list(GPtrArray *strings, const char *list);

/* Reads a time such as "1.5s" or "250 us". */
bool arguments_duration(const char *option, const char *text, uint64_t *nanoseconds,
                        GError **error);

/* Reads the value of --tick-rate, such as "1995311000" or "2.4GHz". */
bool arguments_tick_rate(const char *text, uint64_t *rate, GError **error);

/* Prints the error as one line, and returns STATUS_UNUSABLE. */
int complain(const GError *error);

/* The same if there is an error, and otherwise STATUS_FINE. */
int status_after(const GError *error);
