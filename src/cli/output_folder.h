/* A folder whose files appear together or not at all. They replace those of an earlier export,
   which a hidden list in the folder names. No other file is ever replaced or removed. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

struct output_folder {
    char *path;
    char *temporary;   /* a hidden folder inside it */
    bool created;      /* there was no folder before */
    GPtrArray *older;  /* of char *: the paths of the earlier export's files */
    GPtrArray *staged; /* of char *: the paths of the new files, in the hidden folder */
};

/* Refuses a folder that holds anything but hidden files and an earlier export, unchanged. */
bool output_folder_open(struct output_folder *folder, const char *path, char *const *inputs,
                        size_t input_count, GError **error);

/* A new file, which the caller closes with output_close before finishing. The name must be new,
   have no slash or newline, and not start with a dot. */
FILE *output_folder_add(struct output_folder *folder, const char *name, GError **error);

/* Opens a file that was added and closed, to append to it. */
FILE *output_folder_reopen(struct output_folder *folder, const char *name, GError **error);

bool output_folder_finish(struct output_folder *folder, GError **error);

/* Does nothing to one that is finished, failed to open, or is all zeros. */
void output_folder_abandon(struct output_folder *folder);
