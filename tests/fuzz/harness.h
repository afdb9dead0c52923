/* Does with some bytes what the commands do with a file. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Returns whether they were read as a trace. Aborts if a reader breaks the model's rules. */
bool harness_run(const uint8_t *bytes, size_t size);
