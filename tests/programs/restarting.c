/* Leaves a child that executes this program over and over, for at most a minute. Prints its pid. */
#include <stdio.h>
#include <unistd.h>

int main(int count, char **arguments) {
    if (count == 1) {
        const pid_t child = fork();
        if (child) {
            printf("%d\n", (int)child);
            return child < 0;
        }
        close(STDOUT_FILENO);
        close(STDERR_FILENO);
        alarm(60);
    }
    /* The kernel takes longer over many arguments. */
    static char *many[20000];
    for (size_t index = 0; index + 1 < sizeof many / sizeof *many; index++)
        many[index] = "x";
    many[0] = arguments[0];
    execv(arguments[0], many);
    return 1;
}
