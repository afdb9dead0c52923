/* The command lines that an input is put through, and what must hold of their output. */
#pragma once

#include <stddef.h>

/* Files that hold a trace. */
struct use_files {
    const char *whole;
    const char *copy;
    const char *cut; /* its first three quarters */
};

extern const size_t use_count;

/* Runs the subcommand in this process. Aborts if its output is not well formed. */
void use_run(size_t index, const struct use_files *files);
