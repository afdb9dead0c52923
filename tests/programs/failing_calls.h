/* Stands between the static library and the system, through the linker's --wrap.
   FAULT="NAME FIRST LAST" fails those calls of that name, counted from 1. The name "all" counts
   every call, and "death" kills the process before a write to a file. */
#pragma once

#include "scenario.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>

enum { NAME_LIMIT = 32 };

static struct call {
    _Atomic(const char *) name;
    atomic_ulong count;
} calls[NAME_LIMIT];

/* The host's own calls never fail. */
static _Thread_local bool is_exempt;

static bool is_chosen(const char *name) {
    struct call *call = calls;
    for (const char *found = NULL;
         !atomic_compare_exchange_strong(&call->name, &found, name) && strcmp(found, name) != 0;
         found = NULL) {
        CHECK(++call < calls + NAME_LIMIT);
    }
    const unsigned long number = ++call->count;
    const char *fault = getenv("FAULT");
    if (!fault || strncmp(fault, name, strlen(name)) != 0 || fault[strlen(name)] != ' ') {
        return false;
    }
    char *rest = NULL;
    return number >= strtoul(fault + strlen(name), &rest, 10) && number <= strtoul(rest, NULL, 10);
}

static bool fails(const char *name, int error) {
    const bool among_all = !is_exempt && is_chosen("all");
    const bool failing = (!is_exempt && is_chosen(name)) || among_all;
    errno = failing ? error : errno;
    return failing;
}

static void tell_calls(void) {
    for (const struct call *call = calls; call < calls + NAME_LIMIT && call->name; call++) {
        tell(call->name, call->count);
    }
}

#define WRAP_AS(symbol, type, parameters, ...)                                                     \
    type __real_##symbol parameters;                                                               \
    type __wrap_##symbol parameters;                                                               \
    type __wrap_##symbol parameters {                                                              \
        type(*const real) parameters = __real_##symbol;                                            \
        return __VA_ARGS__;                                                                        \
    }

/* glibc has other names for the calls that take 64-bit offsets. */
#ifdef __GLIBC__
#define WRAP_LARGE(name, ...) WRAP_AS(name##64, __VA_ARGS__)
#else
#define WRAP_LARGE(name, ...) WRAP_AS(name, __VA_ARGS__)
#endif
#define WRAP(name, ...) WRAP_AS(name, __VA_ARGS__)

static bool dies_or_fails(const char *name, int error) {
    if (is_chosen("death")) {
        raise(SIGKILL);
    }
    return fails(name, error);
}

/* A write that fails leaves half of its bytes behind. */
WRAP_LARGE(pwrite, ssize_t, (int file, const void *bytes, size_t size, int64_t offset),
           dies_or_fails("pwrite", ENOSPC) ? (real(file, bytes, size / 2, offset), -1)
                                           : real(file, bytes, size, offset))
WRAP(write, ssize_t, (int file, const void *bytes, size_t size),
     file != STDERR_FILENO && fails("write", EIO) ? (real(file, bytes, size / 2), -1)
                                                  : real(file, bytes, size))
WRAP_LARGE(pread, ssize_t, (int file, void *bytes, size_t size, int64_t offset),
           fails("pread", EIO) ? -1 : real(file, bytes, size, offset))
WRAP(read, ssize_t, (int file, void *bytes, size_t size),
     fails("read", EIO) ? -1 : real(file, bytes, size))
WRAP_LARGE(open, int, (const char *path, int flags), fails("open", EMFILE) ? -1 : real(path, flags))
WRAP_LARGE(openat, int, (int folder, const char *name, int flags, int mode),
           fails("openat", EMFILE) ? -1 : real(folder, name, flags, mode))
WRAP_LARGE(fcntl, int, (int file, int command, int least),
           fails("fcntl", EMFILE) ? -1 : real(file, command, least))
WRAP(close, int, (int file), real(file) || fails("close", EIO) ? -1 : 0)
WRAP(flock, int, (int file, int operation), fails("flock", ENOLCK) ? -1 : real(file, operation))
WRAP_LARGE(stat, int, (const char *path, void *facts), fails("stat", EIO) ? -1 : real(path, facts))
WRAP_LARGE(fstat, int, (int file, void *facts), fails("fstat", EIO) ? -1 : real(file, facts))
WRAP_LARGE(fstatat, int, (int folder, const char *name, void *facts, int flags),
           fails("fstatat", EIO) ? -1 : real(folder, name, facts, flags))
WRAP(linkat, int, (int from, const char *old, int to, const char *name, int flags),
     fails("linkat", EPERM) ? -1 : real(from, old, to, name, flags))
WRAP(renameat, int, (int from, const char *old, int to, const char *name),
     fails("renameat", EIO) ? -1 : real(from, old, to, name))
WRAP(unlinkat, int, (int folder, const char *name, int flags),
     fails("unlinkat", EIO) ? -1 : real(folder, name, flags))
WRAP(readlink, ssize_t, (const char *path, char *text, size_t size),
     fails("readlink", EACCES) ? -1 : real(path, text, size))
WRAP(getcwd, char *, (char *path, size_t size), fails("getcwd", ENOENT) ? NULL : real(path, size))
WRAP(ppoll, int, (struct pollfd * files, nfds_t count, const void *span, const void *blocked),
     fails("ppoll", ENOMEM) ? -1 : real(files, count, span, blocked))
WRAP_LARGE(mmap, void *, (void *at, size_t size, int access, int flags, int file, int64_t offset),
           fails("mmap", ENOMEM) ? MAP_FAILED : real(at, size, access, flags, file, offset))
WRAP(munmap, int, (void *at, size_t size), fails("munmap", ENOMEM) ? -1 : real(at, size))
WRAP(msync, int, (void *at, size_t size, int flags),
     fails("msync", EIO) ? -1 : real(at, size, flags))
WRAP(madvise, int, (void *at, size_t size, int advice),
     fails("madvise", EAGAIN) ? -1 : real(at, size, advice))
WRAP(pthread_create, int,
     (pthread_t * thread, const void *options, void *(*run)(void *), void *with),
     fails("pthread_create", EAGAIN) ? EAGAIN : real(thread, options, run, with))
WRAP(pthread_atfork, int, (void (*before)(void), void (*parent)(void), void (*child)(void)),
     fails("pthread_atfork", ENOMEM) ? ENOMEM : real(before, parent, child))

long __real_syscall(long number, ...);

static bool raw_call_fails(long number, const long *words) {
    if (number == SYS_gettid) {
        return false;
    }
    if (number == SYS_futex || number == SYS_tgkill) {
        return fails(number == SYS_futex ? "futex" : "tgkill", ENOSYS);
    }
    if (words[3] & MAP_ANONYMOUS) {
        return fails("mmap_zeros", ENOMEM);
    }
    /* A file system that refuses a mapping does so after the old one has gone. */
    if (is_chosen("mmap_file_late")) {
        __real_syscall(SYS_munmap, words[0], words[1]);
        errno = ENODEV;
        return true;
    }
    return fails("mmap_file", ENOMEM);
}

long __wrap_syscall(long number, ...);
__attribute__((no_sanitize_address)) long __wrap_syscall(long number, ...) {
    long words[6];
    va_list rest;
    va_start(rest, number);
    for (size_t index = 0; index < LENGTH(words); index++) {
        words[index] = va_arg(rest, long);
    }
    va_end(rest);
    return raw_call_fails(number, words)
               ? -1
               : __real_syscall(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
