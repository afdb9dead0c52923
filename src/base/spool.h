/* Bytes that may be too many for memory. The older ones go to a temporary file that has no name,
   unless none can be written: then they all stay in memory. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SPOOL_MEMORY_LIMIT = 256 * 1024 };

/* All zero is empty. */
struct spool {
    uint64_t size;
    uint64_t size_in_file;
    uint8_t *rest; /* what follows the file's part */
    size_t capacity;
    int descriptor;
    bool has_file;
    bool unwritable;
};

void spool_append(struct spool *spool, const void *bytes, size_t size);
void spool_truncate(struct spool *spool, uint64_t size);
void spool_clear(struct spool *spool);

/* The bytes must have been appended. If the disk has lost them, the program ends with an error, as
   it does when memory runs out. */
void spool_read(const struct spool *spool, uint64_t offset, void *out, size_t size);

/* Opens a file in $TMPDIR that vanishes when it is closed. Gives -1 and sets errno on failure. */
int temporary_file_open(void);
