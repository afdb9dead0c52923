#include "fail.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

const char *source_path;

void fail(int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, line ? "%s:%d: " : "%s: ", source_path, line);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(1);
}

void *or_fail(void *memory) {
    if (!memory) {
        fail(0, "out of memory");
    }
    return memory;
}
