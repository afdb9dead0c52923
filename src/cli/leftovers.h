/* Paths to remove if a signal ends the command. A signal that is already caught or ignored is left
   alone. All calls come from one thread. */
#pragma once

#include <signal.h>

/* Holds those signals back, so that a change to the file system and to this list are one step. */
sigset_t leftovers_hold(void);
void leftovers_release(const sigset_t *held);

/* Only while held. The newest goes first, so add a folder before its files. The path is not
   copied, and is known by its address. */
void leftovers_add(const char *path);
void leftovers_forget(const char *path);
