/* The main function of a test program whose first argument names a scenario. */
#pragma once

#include <string.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

/* A scenario takes the arguments that follow its name. */
struct scenario {
    const char *name;
    void (*run)(char **arguments);
};

#define SCENARIO(name) static void name(__attribute__((unused)) char **arguments)
#define NAMED(name)                                                                                \
    { #name, name }

#define MAIN(...)                                                                                  \
    int main(int count, char **arguments) {                                                        \
        const struct scenario scenarios[] = {__VA_ARGS__};                                         \
        for (size_t index = 0; count > 1 && index < LENGTH(scenarios); index++) {                  \
            if (strcmp(arguments[1], scenarios[index].name) == 0) {                                \
                scenarios[index].run(arguments + 2);                                               \
                return 0;                                                                          \
            }                                                                                      \
        }                                                                                          \
        return 98;                                                                                 \
    }
