/* The adapters, and the choice among them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct adapter {
    const char *name;    /* for --adapter */
    const char *library; /* it is libtickmark-LIBRARY.so */
    const char *subject; /* what it records */
    bool profiles_heap;
    bool samples;                      /* it follows TICKMARK_SAMPLE */
    bool (*fits)(const char *program); /* NULL if it fits any */
};

/* The adapter called `name` or, if that is NULL, the first that fits `program`. With `heap`, it is
   one that profiles the heap. */
const struct adapter *adapter_choose(const char *name, bool heap, const char *program,
                                     GError **error);
