#include "read/open.h"

#include "base/error.h"
#include "read/ghc/eventlog/reader.h"
#include "read/ghc/hp.h"
#include "read/ghc/ticky.h"
#include "read/input.h"
#include "read/mps/reader.h"
#include "read/ocaml/eventlog.h"
#include "read/ocaml/events.h"
#include "read/ocaml/spacetime.h"
#include "read/tmk/reader.h"

struct format {
    bool (*recognises)(const void *head, size_t size);
    /* Takes the input over if it succeeds. */
    struct trace *(*open)(struct input *input, const struct read_options *options, GError **error);
};

/* The first to recognise a file reads it, so formats with no magic number come last. */
static const struct format formats[] = {
    {tmk_reader_recognises, tmk_reader_open},     {ocaml_eventlog_recognises, ocaml_eventlog_open},
    {ocaml_events_recognises, ocaml_events_open}, {spacetime_recognises, spacetime_open},
    {ghc_eventlog_recognises, ghc_eventlog_open}, {ghc_hp_recognises, ghc_hp_open},
    {ghc_ticky_recognises, ghc_ticky_open},       {mps_recognises, mps_open},
};

static const struct format *format_of(const struct input *input, GError **error) {
    if (!input->head_size) {
        fail(error, "%s is empty", input->name);
        return NULL;
    }
    for (size_t index = 0; index < G_N_ELEMENTS(formats); index++) {
        if (formats[index].recognises(input->head, input->head_size)) {
            return &formats[index];
        }
    }
    fail(error, "%s is not a trace in any format that tickmark reads", input->name);
    return NULL;
}

bool trace_is_at(const char *path) {
    struct input *input = input_open(path, NULL);
    const bool found = input && format_of(input, NULL);
    g_clear_pointer(&input, input_free);
    return found;
}

static void blame_flaw(const char *flaw, GError **error) {
    if (flaw && error && *error) {
        g_autoptr(GError) symptom = g_steal_pointer(error);
        fail(error, "%s. %s", symptom->message, flaw);
    }
}

struct trace *trace_open(const char *path, const struct read_options *options, GError **error) {
    struct input *input = input_open(path, error);
    if (!input) {
        return NULL;
    }
    /* The format comes first, so that an endless stream of something else fills no disk. */
    const struct format *format = format_of(input, error);
    const bool ready = format && input_make_seekable(input, error);
    g_autofree char *flaw = g_steal_pointer(&input->flaw);
    struct trace *trace = ready ? format->open(input, options, error) : NULL;
    if (!trace) {
        input_free(input);
        blame_flaw(flaw, error);
    } else if (flaw) {
        trace_warn(trace, "%s", flaw);
        trace->input_flawed = true;
    }
    if (trace && options->tick_rate && !trace->takes_tick_rate) {
        trace_note(trace, "The tick rate is ignored: this file gives its own times.");
    }
    return trace;
}
