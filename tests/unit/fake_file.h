/* Makes .tmk files by hand, with a clock of one tick a nanosecond that starts at tick 0. */
#pragma once

#include "format/layout.h"
#include "read/open.h"

struct fake_file {
    GByteArray *bytes;
    GArray *words; /* of the next piece */
};

#define WORDS(...) (const uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}) / 8

/* Starts it with its process chunk. */
struct fake_file fake_file_new(uint64_t process_flags);
void fake_file_free(struct fake_file *file);

/* Returns the offset of the payload. */
size_t fake_chunk(struct fake_file *file, enum chunk_kind kind, const uint64_t *words,
                  size_t count);
void fake_status(struct fake_file *file, enum chunk_kind kind, struct status_chunk status,
                 uint64_t ticks);

/* `words` are its ticks, unless it is untimed, and its fields. `text` is a last field, or NULL. */
void fake_record(struct fake_file *file, uint32_t number, enum variant variant,
                 const uint64_t *words, size_t count, const char *text);

/* Writes the records since the last piece, sealed or live, and returns the offset of the payload.
 */
size_t fake_piece(struct fake_file *file, enum chunk_kind kind, struct piece piece);

/* Opens its first `size` bytes. `descriptor`, unless NULL, gets one for changing them. */
struct trace *fake_open(const struct fake_file *file, size_t size, bool only_count_events,
                        int *descriptor);
