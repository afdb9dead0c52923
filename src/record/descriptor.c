#include "record/descriptor.h"

#include "record/section.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

/* Below 64, since a larger table costs a threaded process a wait of many milliseconds. */
#define HIGH_DESCRIPTOR 40

static void swallow(int number, const sigset_t *pending_before) {
    if (!sigismember(pending_before, number)) {
        sigset_t one;
        sigemptyset(&one);
        sigaddset(&one, number);
        sigtimedwait(&one, NULL, &(struct timespec){0});
    }
}

int tmk_descriptor_write(int descriptor, const void *bytes, size_t size, uint64_t offset) {
    if (descriptor < 0) {
        return -descriptor;
    }
    sigset_t pending;
    sigpending(&pending);
    for (size_t done = 0; done < size;) {
        const char *rest = (const char *)bytes + done;
        const ssize_t written = offset == IN_SEQUENCE
                                    ? write(descriptor, rest, size - done)
                                    : pwrite(descriptor, rest, size - done, (off_t)(offset + done));
        const int error = written < 0 ? errno : written ? 0 : ENOSPC;
        if (!error) {
            done += (size_t)written;
        } else if (error == EAGAIN && descriptor != STDERR_FILENO) {
            tmk_section_poll(descriptor, 1000);
        } else if (error != EINTR) {
            if (error == EPIPE || error == EFBIG) {
                swallow(error == EPIPE ? SIGPIPE : SIGXFSZ, &pending);
            }
            return error;
        }
    }
    return 0;
}

int tmk_descriptor_move(int descriptor) {
    if (descriptor < 0 || descriptor >= HIGH_DESCRIPTOR) {
        return descriptor;
    }
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR);
    if (moved < 0) {
        moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    }
    const int error = errno;
    close(descriptor);
    errno = error;
    return moved;
}

void tmk_warn(const char *format, ...) {
    char line[512] = "tickmark: ";
    size_t length = sizeof "tickmark: " - 1;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + length, sizeof line - length, format, arguments);
    va_end(arguments);
    for (; line[length]; length++) {
        if ((unsigned char)line[length] < ' ') {
            line[length] = '?';
        }
    }
    line[length++] = '\n';
    tmk_descriptor_write(STDERR_FILENO, line, length, IN_SEQUENCE);
}
