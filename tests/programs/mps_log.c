/* Copies standard input to a log that it opens as the MPS does, and prints its pid. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(void) {
    const char *path = getenv("MPS_TELEMETRY_FILENAME");
    FILE *log = path ? fopen(path, "wb") : NULL;
    if (!log)
        return 1;
    for (int byte; (byte = getchar()) != EOF;)
        putc(byte, log);
    printf("%d\n", (int)getpid());
    return fclose(log);
}
