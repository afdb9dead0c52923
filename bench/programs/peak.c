/* peak OUTPUT PROGRAM ARGS... runs a program, and writes its peak resident bytes to OUTPUT. A child
   starts with its parent's peak, so the parent has to be smaller than Python. */
#include <err.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argument_count, char **arguments) {
    if (argument_count < 3) {
        errx(2, "usage: peak OUTPUT PROGRAM ARGS...");
    }
    pid_t child;
    int status;
    struct rusage usage;
    if (posix_spawnp(&child, arguments[2], NULL, NULL, arguments + 2, environ) != 0 ||
        wait4(child, &status, 0, &usage) != child) {
        errx(1, "cannot run %s", arguments[2]);
    }
    FILE *output = fopen(arguments[1], "w");
    if (!output || fprintf(output, "%ld\n", usage.ru_maxrss * 1024) < 0 || fclose(output) != 0) {
        err(1, "%s", arguments[1]);
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
