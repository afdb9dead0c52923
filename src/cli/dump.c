/* tickmark dump */
#include "present/dump.h"
#include "base/error.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/progress.h"
#include "present/escape.h"
#include "present/warnings.h"
#include "read/follow.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

enum { REST_MS = 50 };

static const char usage[] =
    "Usage: tickmark dump FILE [--json] [--follow] [FILTERS]\n\n"
    "Prints the records of all threads in time order. FILE may be - for standard\n"
    "input.\n\n"
    "Options:\n"
    "  --json             print a JSON object on each line\n"
    "  --follow           print records as they are made, until the program ends\n"
    "  --tick-rate RATE   ticks a second, such as 2.4GHz, for MPS telemetry\n"
    "  --kind KINDS       only these kinds, such as seg,phase\n"
    "  --name NAMES       only records with these names, such as minor,major\n"
    "  --thread THREAD    only the thread with this id or name\n"
    "  --from TIME        nothing earlier than this, such as 1.5s or 200ms\n"
    "  --to TIME          nothing later than this\n"
    "  --address ADDRESS  only records that hold this address (0x...) or label\n\n"
    "A record must pass every filter. Repeat one to allow more values.\n\n"
    "Examples:\n"
    "  tickmark dump gc.tmk --name minor,major --from 1.5s --to 2s\n"
    "  tickmark dump gc.tmk --follow --json --kind collection\n";

struct request {
    const char *path;
    struct read_options reading;
    enum dump_style style;
    struct filter filter;
    bool follow;
};

static bool add_address(struct filter *filter, const char *text, GError **error) {
    if (g_ascii_strncasecmp(text, "0x", 2) != 0) {
        g_ptr_array_add(filter->labels, g_strdup(text));
        return true;
    }
    guint64 address = 0;
    if (!g_ascii_string_to_unsigned(text + 2, 16, 0, UINT64_MAX, &address, NULL)) {
        return fail(error, "--address needs a hexadecimal address or a label, not '%s'", text);
    }
    g_array_append_val(filter->addresses, address);
    return true;
}

static bool take_option(void *context, int option, GError **error) {
    struct request *request = context;
    struct filter *filter = &request->filter;
    switch (option) {
    case 'j':
        request->style = DUMP_JSON;
        return true;
    case 'F':
        request->follow = request->reading.only_records = true;
        return true;
    case 'k':
        arguments_add_list(filter->kinds, optarg);
        return true;
    case 'n':
        arguments_add_list(filter->names, optarg);
        return true;
    case 'T':
        g_ptr_array_add(filter->threads, g_strdup(optarg));
        return true;
    case 'f':
        return arguments_duration("--from", optarg, &filter->from_ns, error);
    case 't':
        return arguments_duration("--to", optarg, &filter->to_ns, error);
    case 'a':
        return add_address(filter, optarg, error);
    default:
        return false;
    }
}

static bool parse(struct request *request, int count, char **arguments, GError **error) {
    static const struct option options[] = {
        {"json", no_argument, NULL, 'j'},
        {"kind", required_argument, NULL, 'k'},
        {"name", required_argument, NULL, 'n'},
        {"thread", required_argument, NULL, 'T'},
        {"from", required_argument, NULL, 'f'},
        {"to", required_argument, NULL, 't'},
        {"address", required_argument, NULL, 'a'},
        {"follow", no_argument, NULL, 'F'},
        {0},
    };
    const struct syntax syntax = {usage, options, take_option};
    if (!arguments_read(count, arguments, &syntax, request, &request->reading, error)) {
        return false;
    }
    if (request->filter.from_ns > request->filter.to_ns) {
        return fail(error, "--from is later than --to");
    }
    request->path = arguments_file(count, arguments, error);
    return request->path != NULL;
}

/* A misspelt filter would otherwise look like something that never happened. */
static void warn_of_unknown(GPtrArray *warnings, const struct trace *trace, const GPtrArray *wanted,
                            bool kinds) {
    for (uint32_t index = 0; index < wanted->len; index++) {
        const char *word = wanted->pdata[index];
        bool known = false;
        for (uint32_t type_index = 0; !known && type_index < trace->types->len; type_index++) {
            const struct record_type *type = trace->types->pdata[type_index];
            known = strcmp(word, kinds ? type->kind : type->name) == 0;
        }
        if (!known) {
            g_ptr_array_add(warnings, g_strdup_printf("Nothing in the trace has the %s '%s'.",
                                                      kinds ? "kind" : "name", word));
        }
    }
}

static bool print_records(struct trace *trace, struct dump *dump, bool with_progress,
                          GError **error) {
    struct progress progress = progress_start();
    /* Through a pipe, the lines may be reaching the same terminal. */
    progress.enabled &=
        with_progress && !isatty(STDOUT_FILENO) && lseek(STDOUT_FILENO, 0, SEEK_CUR) >= 0;
    const struct record *batch = NULL;
    bool written = true;
    for (size_t count = 0; written && (count = trace_read(trace, &batch)) > 0;) {
        progress_update(&progress, trace);
        written = dump_add(dump, batch, count);
    }
    written = (written && dump_flush(dump)) ||
              fail(error, "cannot write the records: %s", g_strerror(errno));
    progress_erase(&progress);
    return written;
}

static struct dump *begin_dump(const struct trace *trace, const struct request *request) {
    /* Those known so early are about the times. */
    notes_print(trace, stderr);
    /* Lines come in large blocks, which a second buffer would only split. */
    setvbuf(stdout, NULL, _IONBF, 0);
    return dump_new(trace, &request->filter, request->style, stdout);
}

static GPtrArray *last_warnings(const struct trace *trace, const struct request *request) {
    GPtrArray *warnings = warnings_of_trace(trace);
    warn_of_unknown(warnings, trace, request->filter.kinds, true);
    warn_of_unknown(warnings, trace, request->filter.names, false);
    return warnings;
}

static bool dump_file(const struct request *request, GError **error) {
    struct trace *trace = trace_open(request->path, &request->reading, error);
    if (!trace) {
        return false;
    }
    struct dump *dump = begin_dump(trace, request);
    const bool written = print_records(trace, dump, true, error);
    dump_free(dump);
    if (written) {
        g_autoptr(GPtrArray) warnings = last_warnings(trace, request);
        warnings_print(warnings, stderr);
    }
    trace_free(trace);
    return written;
}

/* Waits between two refreshes. A reader that has left ends the dump, as the next write would. */
static void rest(void) {
    struct pollfd output = {.fd = STDOUT_FILENO};
    if (poll(&output, 1, REST_MS) > 0) {
        raise(SIGPIPE);
        g_usleep(REST_MS * 1000UL);
    }
}

static enum follow_state await_trace(struct follower *follower, const char *path, GError **error) {
    enum follow_state state = follower_refresh(follower, error);
    if (state == FOLLOW_WAITING) {
        g_autofree char *shown = escape_string(path, ESCAPE_BARE);
        fprintf(stderr, "tickmark: waiting for %s\n", shown);
    }
    for (; state == FOLLOW_WAITING; state = follower_refresh(follower, error)) {
        rest();
    }
    return state;
}

/* People stop a follower with Ctrl-C, so warnings cannot wait for the end. Their figures grow, so
   they are told again only if there are more of them, and at the end if they have changed. */
static void tell_new_warnings(GPtrArray **told, GPtrArray *warnings, bool last) {
    g_autoptr(GPtrArray) fresh = g_ptr_array_new();
    for (guint index = 0; index < warnings->len; index++) {
        if (!g_ptr_array_find_with_equal_func(*told, warnings->pdata[index], g_str_equal, NULL)) {
            g_ptr_array_add(fresh, warnings->pdata[index]);
        }
    }
    if (last || warnings->len > (*told)->len) {
        warnings_print(fresh, stderr);
        g_ptr_array_unref(*told);
        *told = g_ptr_array_ref(warnings);
    }
}

static bool follow_trace(struct follower *follower, enum follow_state state,
                         const struct request *request, GError **error) {
    struct trace *trace = follower_trace(follower);
    struct dump *dump = begin_dump(trace, request);
    g_autoptr(GPtrArray) told = g_ptr_array_new();
    bool written = true;
    while ((written = print_records(trace, dump, false, error))) {
        const bool last = state != FOLLOW_RUNNING;
        g_autoptr(GPtrArray) warnings =
            last ? last_warnings(trace, request) : warnings_of_trace(trace);
        if (state != FOLLOW_RUNNING && follower_is_replaced(follower)) {
            g_ptr_array_add(warnings, g_strdup("The file was replaced or changed meanwhile. These "
                                               "are the records of the earlier one."));
        }
        tell_new_warnings(&told, warnings, last);
        if (last) {
            break;
        }
        rest();
        state = follower_refresh(follower, error);
    }
    dump_free(dump);
    return written;
}

static bool follow_file(const struct request *request, GError **error) {
    struct follower *follower = follower_new(request->path, &request->reading);
    const enum follow_state state = await_trace(follower, request->path, error);
    const bool fine = state != FOLLOW_FAILED && follow_trace(follower, state, request, error);
    follower_free(follower);
    return fine;
}

int dump_command(int count, char **arguments) {
    g_autoptr(GError) error = NULL;
    struct request request = {.style = DUMP_TEXT};
    filter_init(&request.filter);
    if (parse(&request, count, arguments, &error)) {
        (request.follow ? follow_file : dump_file)(&request, &error);
    }
    filter_clear(&request.filter);
    return status_after(error);
}
