/* Writing to descriptors without the host noticing. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define IN_SEQUENCE UINT64_MAX

/* In a section: writes all, at `offset` or IN_SEQUENCE, and returns 0 or an errno value. The signal
   that a failure raises never reaches the host. A negative `descriptor` is the reason that there
   is none. */
int tmk_descriptor_write(int descriptor, const void *bytes, size_t size, uint64_t offset);

/* Moves a new descriptor away from the low numbers, which hosts count on. Passes -1 through. */
int tmk_descriptor_move(int descriptor);

/* In a section: prints one line on standard error. */
void tmk_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));
