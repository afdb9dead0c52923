/* Errors in the program that is being run. They end the process, which closes the trace. */
#pragma once

extern const char *source_path;

/* `line` is 0 if no line is to blame. */
__attribute__((cold, format(printf, 2, 3))) _Noreturn void fail(int line, const char *format, ...);

/* Passes on the result of malloc or its like, unless that is NULL. */
__attribute__((returns_nonnull)) void *or_fail(void *memory);
