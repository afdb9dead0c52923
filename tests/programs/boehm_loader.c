/* Usage: boehm_loader LIBRARY [FUNCTION ARGUMENT]...
   Opens the library privately, and calls its functions. An argument of "-" is NULL. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int main(int count, char **arguments) {
    void *library = count > 1 ? dlopen(arguments[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    for (int i = 2; i + 1 < count; i += 2) {
        void (*function)(const char *);
        *(void **)&function = dlsym(library, arguments[i]);
        const char *error = dlerror();
        if (error) {
            fprintf(stderr, "%s\n", error);
            return 1;
        }
        function(strcmp(arguments[i + 1], "-") == 0 ? NULL : arguments[i + 1]);
    }
    return 0;
}
