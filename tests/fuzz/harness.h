/* Gives some bytes to the subcommands as a trace file, and aborts at any sign of a fault. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Tries at most one use, as a hash of the bytes chooses. Returns whether they were read as a trace.
 */
bool harness_run(const uint8_t *bytes, size_t size);

/* The same with every use. */
bool harness_run_all(const uint8_t *bytes, size_t size);
