/* GHC's runtime exits if it is asked for an eventlog that it lacks, so the request cannot stand in
   the environment. Instead a runtime that has one is told so when it reads GHCRTS, as it starts.
   Neither the program nor its children see any change. */
#include "stem.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool arguments_choose_log;

static bool is_log_option(const char *option) {
    return strncmp(option, "-l", 2) == 0 || strncmp(option, "-ol", 3) == 0;
}

/* glibc gives constructors the arguments of main. */
__attribute__((constructor)) static void read_arguments(int count, char **arguments) {
    bool for_runtime = false;
    for (int index = 1; index < count && strcmp(arguments[index], "--RTS") != 0; index++) {
        if (strcmp(arguments[index], "+RTS") == 0 || strcmp(arguments[index], "-RTS") == 0)
            for_runtime = *arguments[index] == '+';
        arguments_choose_log |= for_runtime && is_log_option(arguments[index]);
    }
}

static bool setting_chooses_log(const char *setting) {
    for (; *(setting += strspn(setting, " \t\n")); setting += strcspn(setting, " \t\n")) {
        if (is_log_option(setting))
            return true;
    }
    return false;
}

static bool holds(const void *bytes, size_t size, const char *text) {
    return memmem(bytes, size, text, strlen(text));
}

/* Returns 0 unless the object holds the caller, and then 1 if it has the eventlog, or else -1. A
   runtime's help lists only the options that it has. */
static int inspect_object(struct dl_phdr_info *object, size_t size, void *caller) {
    (void)size;
    const ElfW(Phdr) *end = object->dlpi_phdr + object->dlpi_phnum;
    bool is_caller = false;
    for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < end; segment++)
        is_caller |= segment->p_type == PT_LOAD &&
                     (uintptr_t)caller - object->dlpi_addr - segment->p_vaddr < segment->p_memsz;
    while (is_caller && end-- > object->dlpi_phdr) {
        const ptrdiff_t distance =
            (ptrdiff_t)(object->dlpi_addr + end->p_vaddr - (uintptr_t)caller);
        if (end->p_type == PT_LOAD && (end->p_flags & (PF_R | PF_W)) == PF_R &&
            holds((char *)caller + distance, end->p_filesz, "Send binary eventlog to <file>"))
            return 1;
    }
    return is_caller ? -1 : 0;
}

/* The note has the options of -with-rtsopts in quotes, just before the setting. */
static bool link_chooses_log(const char *bytes, const char *setting) {
    if (setting == bytes || setting[-1] != '"')
        return false;
    for (const char *place = setting - 1; place - bytes >= 6; place--) {
        const bool first = memcmp(place - 6, "Just \"", 6) == 0;
        if ((first || place[-1] == ' ') && is_log_option(place))
            return true;
        if (first || !*place)
            break;
    }
    return false;
}

/* Only a note that stripping removes says that the runtime would not complain of options. Its
   absence also spares installed tools, such as cabal and ghc. */
static bool link_allows_asking(void) {
    const int file = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    struct stat status;
    const size_t size = fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (bytes == MAP_FAILED)
        return false;
    static const char *const settings[] = {",RtsOptsAll,", ",RtsOptsSafeOnly,", ",RtsOptsIgnore,"};
    const char *setting = NULL;
    for (size_t index = 0; !setting && index < sizeof settings / sizeof *settings; index++)
        setting = memmem(bytes, size, settings[index], strlen(settings[index]));
    const bool may = setting && !link_chooses_log(bytes, setting);
    munmap(bytes, size);
    return may;
}

/* The name has no folder, which could hold spaces. files.c puts the log in its place. */
static char *with_eventlog(char *setting, void *caller) {
    static char both[PATH_MAX];
    const char *own = setting ? setting : "";
    const int saved_errno = errno;
    const bool asks = !arguments_choose_log && !setting_chooses_log(own) &&
                      dl_iterate_phdr(inspect_object, caller) > 0 && link_allows_asking() &&
                      snprintf(both, sizeof both, "%s -l -ol%s", own, stem_name()) < PATH_MAX;
    errno = saved_errno;
    return asks ? both : setting;
}

/* No library is preloaded where secure_getenv differs from getenv, and it needs no look-up. */
EXPORTED char *getenv(const char *name) {
    static atomic_bool asked;
    char *value = secure_getenv(name);
    if (*name != 'G' || strcmp(name, "GHCRTS") != 0 || !stem_name() ||
        atomic_exchange(&asked, true))
        return value;
    return with_eventlog(value, __builtin_return_address(0));
}
