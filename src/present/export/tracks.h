/* A trace as timeline viewers see it: instants, slices and samples. This decides what is shown,
   and a writer only spells it. All text is valid UTF-8, and has no NUL. */
#pragma once

#include "model/trace.h"
#include "present/export/buffer.h"

#include <stdio.h>

/* A name that recurs. Equal texts are one term. */
struct term {
    uint32_t number; /* counted from 1 */
    char text[];
};

struct track_thread {
    uint32_t index;
    uint64_t id;
    uint32_t tid; /* the id, unless viewers would mistake that for another thread's or for none */
    char *name;
};

enum form { FORM_UNSIGNED, FORM_SIGNED, FORM_REAL, FORM_BOOLEAN, FORM_ADDRESS, FORM_TEXT };

struct argument {
    const struct term *key; /* unlike the others of its instant */
    enum form form;
    uint32_t length; /* of a text */
    union {
        uint64_t number;
        int64_t signed_number;
        double real;
        const char *text;
    };
};

/* A category is "event,KIND", "phase", "phase,pause", "phase,concurrent", "gauge", "counter" or
   "tickmark". */
struct heading {
    const struct term *name;
    const struct term *category;
    const struct track_thread *thread; /* NULL for what is said of the whole trace */
};

struct instant {
    struct heading heading;
    uint64_t time_ns;
    const struct argument *arguments;
    uint32_t argument_count;
    size_t text_length; /* of all of them */
};

/* Slices on one thread nest, and so do those on one lane. */
struct track_slice {
    struct heading heading;
    uint64_t begin_ns;
    uint64_t end_ns;
    uint32_t lane; /* of a concurrent phase, counted from 1 over all names; otherwise 0 */
};

struct sample {
    struct heading heading;
    uint64_t time_ns;
    enum field_type unit;
    struct argument value; /* unsigned, signed or real */
};

/* Terms and threads are announced before they are used, and a thread again when it is renamed.
   Slices come when they have ended, so beginnings are out of order; but sorting by time, with ties
   left as they came, makes them nest. Ends and samples are in order. */
struct track_writer {
    struct buffer buffer;
    void (*add_term)(struct track_writer *writer, const struct term *term);       /* or NULL */
    void (*add_thread)(struct track_writer *writer, const struct track_thread *); /* or NULL */
    void (*add_instant)(struct track_writer *writer, const struct instant *instant);
    void (*begin_slice)(struct track_writer *writer, const struct track_slice *slice); /* or NULL */
    void (*end_slice)(struct track_writer *writer, const struct track_slice *slice);   /* or NULL */
    void (*add_sample)(struct track_writer *writer, const struct sample *sample);

    /* Is called before the buffer is written and emptied. May be NULL. */
    void (*seal)(struct track_writer *writer, bool last);

    /* Frees all but the buffer and the writer itself. May be NULL. */
    void (*clear)(struct track_writer *writer);
};

/* Takes over the writer, which came from g_new. */
struct tracks *tracks_new(const struct trace *trace, struct track_writer *writer, FILE *out);
void tracks_free(struct tracks *tracks);

/* These return false, with errno, if a write has failed. */
bool tracks_add(struct tracks *tracks, const struct record *batch, size_t count);
bool tracks_finish(struct tracks *tracks, const GPtrArray *warnings);

/* Whether it has shown nothing but names and the state of the recorder. */
bool tracks_are_empty(const struct tracks *tracks);

/* What viewers are told of the process. The name is a new string. */
uint32_t tracks_pid(const struct trace *trace);
char *tracks_process_name(const struct trace *trace);
