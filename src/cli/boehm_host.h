/* Recognises programs whose heap is the Boehm collector's. */
#pragma once

#include <stdbool.h>

/* Whether `program` links to libgc or to a runtime on it. */
bool is_boehm_host(const char *program);
