/* Turns the frames of native places into symbols chunks, and back. */
#pragma once

#include "model/profile.h"
#include "read/tmk/chunks.h"

/* Whole chunks for the native places that have frames. There may be none. */
GByteArray *stored_symbols_write(const struct profile *profile);

/* `chunks` is of struct chunk. Damage goes on the file's account. */
void stored_symbols_read(struct profile *profile, const GArray *chunks, struct chunk_file *file);
