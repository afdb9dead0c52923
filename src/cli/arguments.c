#include "cli/arguments.h"

#include "base/error.h"
#include "cli/commands.h"
#include "present/escape.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* getopt_long, with `-h`, and `-o` for an --output, as the only short options. Gives '?', and sets
   `error`, for a bad one. */
static int next_option(int count, char **arguments, const struct option *options, GError **error) {
    bool has_output = false;
    for (const struct option *known = options; known->name; known++) {
        has_output |= strcmp(known->name, "output") == 0;
    }
    int option = getopt_long(count, arguments, has_output ? ":ho:" : ":h", options, NULL);
    if (option == ':') {
        fail(error, "%s needs a value", arguments[optind - 1]);
        return '?';
    }
    if (option == '?') {
        const char *last = arguments[optind - 1];
        char letter[] = {'-', (char)optopt, '\0'};
        fail(error, "'%s' is not an option; see 'tickmark %s --help'",
             g_str_has_prefix(last, "--") ? last : letter, arguments[0]);
    }
    return option;
}

bool arguments_read(int count, char **arguments, const struct syntax *syntax, void *request,
                    struct read_options *reading, GError **error) {
    enum { TICK_RATE = 2, EXECUTABLE }; /* below every letter */
    static const struct option shared[] = {{"help", no_argument, NULL, 'h'},
                                           {"tick-rate", required_argument, NULL, TICK_RATE},
                                           {"executable", required_argument, NULL, EXECUTABLE}};
    /* The command's own come first, so that one can stand in for a shared one. */
    g_autoptr(GArray) all = g_array_new(true, true, sizeof(struct option));
    for (const struct option *own = syntax->options; own->name; own++) {
        g_array_append_vals(all, own, 1);
    }
    const struct option *options =
        (void *)g_array_append_vals(all, shared, G_N_ELEMENTS(shared))->data;
    bool fine = true;
    for (int option = 0; fine && (option = next_option(count, arguments, options, error)) != -1;) {
        if (option == 'h') {
            fputs(syntax->usage, stdout);
            return false;
        }
        if (option == EXECUTABLE) {
            reading->executable = optarg;
        } else if (option == TICK_RATE) {
            fine = arguments_tick_rate(optarg, &reading->tick_rate, error);
        } else {
            fine = option != '?' && syntax->take(request, option, error);
        }
    }
    return fine;
}

const char *arguments_file(int count, char **arguments, GError **error) {
    if (count - optind != 1) {
        fail(error, "%s takes one trace file; see 'tickmark %s --help'", arguments[0],
             arguments[0]);
        return NULL;
    }
    return arguments[optind];
}

void arguments_add_list(GPtrArray *strings, const char *list) {
    g_auto(GStrv) items = g_strsplit(*list ? list : " ", ",", -1);
    for (char **item = items; *item; item++) {
        g_ptr_array_add(strings, g_strdup(g_strstrip(*item)));
    }
}

bool arguments_duration(const char *option, const char *text, uint64_t *nanoseconds,
                        GError **error) {
    static const struct {
        const char *name;
        long double nanoseconds;
    } units[] = {{"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"min", 60e9}};
    char *unit = NULL;
    long double number = strtold(text, &unit);
    bool is_number = unit != text && number >= 0;
    unit += strspn(unit, " ");
    for (size_t index = 0; is_number && index < G_N_ELEMENTS(units); index++) {
        long double value = roundl(number * units[index].nanoseconds);
        bool unit_fits = strcmp(unit, units[index].name) == 0 || (!*unit && number == 0);
        if (unit_fits && value < 0x1p64L) {
            *nanoseconds = (uint64_t)value;
            return true;
        }
    }
    return fail(error, "%s needs a time in ns, us, ms, s or min, such as 1.5s, not '%s'", option,
                text);
}

bool arguments_tick_rate(const char *text, uint64_t *rate, GError **error) {
    static const struct {
        const char *name;
        long double hertz;
    } units[] = {{"", 1}, {"Hz", 1}, {"kHz", 1e3}, {"MHz", 1e6}, {"GHz", 1e9}};
    char *unit = NULL;
    long double number = strtold(text, &unit);
    unit += strspn(unit, " ");
    for (size_t index = 0; index < G_N_ELEMENTS(units); index++) {
        long double value = roundl(number * units[index].hertz);
        /* No clock is this slow, so a smaller number has lost its unit. */
        if (g_ascii_strcasecmp(unit, units[index].name) == 0 && value >= 100 && value < 0x1p64L) {
            *rate = (uint64_t)value;
            return true;
        }
    }
    return fail(error, "--tick-rate needs 100 or more ticks a second, such as 2.4GHz, not '%s'",
                text);
}

int complain(const GError *error) {
    g_autofree char *message = escape_string(error->message, ESCAPE_BARE);
    fprintf(stderr, "tickmark: %s\n", message);
    return STATUS_UNUSABLE;
}

int status_after(const GError *error) { return error ? complain(error) : STATUS_FINE; }
