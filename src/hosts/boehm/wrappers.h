#pragma once

#include "libgc.h"

#define EXPORTED __attribute__((visibility("default")))

/* The host's libgc, whose collections are recorded from now on, or NULL if it has none. */
const struct libgc *wrappers_attach(void);
