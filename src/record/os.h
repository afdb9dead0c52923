/* All that the recorder needs beyond POSIX. Only tmk_os_start_thread is unsafe in a handler. */
#pragma once

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

uint64_t tmk_os_nanoseconds(clockid_t clock);
bool tmk_os_cycles_are_steady(void);

uint32_t tmk_os_thread_id(void);
bool tmk_os_thread_is_gone(uint32_t id);
/* False also if there is no telling. */
bool tmk_os_main_thread_runs(void);
/* The thread has every signal blocked. */
int tmk_os_start_thread(pthread_t *thread, void *(*function)(void *));

/* When a process began, in the system's units; 0 if it has ended. */
uint64_t tmk_os_process_birth(uint64_t pid);
bool tmk_os_is_after_birth(struct timespec wall_time);
const char *tmk_os_program_name(void);
/* Empty if there is no telling. */
void tmk_os_program_path(char *path, size_t size);
/* An environment variable, or NULL if it is empty or the program is privileged. */
const char *tmk_os_setting(const char *name);
const char *tmk_os_error_text(int error);

/* Sleeps while `*word` is `value`. It may return early. */
void tmk_os_wait(uint32_t *word, uint32_t value, unsigned milliseconds);
void tmk_os_wake(uint32_t *word, int threads);
/* Waits until `descriptor`, which may be -1, takes more bytes, with only `blocked` blocked. */
void tmk_os_poll(int descriptor, unsigned milliseconds, const sigset_t *blocked);

size_t tmk_os_whole_pages(size_t bytes);
/* Zeros that take memory only once they are written, or NULL. It keeps errno, as do
   tmk_os_release and tmk_os_blank. */
void *tmk_os_reserve(size_t bytes);
void tmk_os_release(void *address, size_t bytes);
/* A forked child finds zeros there, where the system can do that. */
void tmk_os_wipe_on_fork(void *address, size_t bytes);
void tmk_os_after_fork(void (*in_child)(void));

/* These replace reserved memory in one step, so other threads may be using it. */
bool tmk_os_blank(void *address, size_t bytes);
int tmk_os_map_file(void *address, size_t bytes, int descriptor, uint64_t offset);

/* Both last as long as the process and its forks, as do the names and sites that a refusal cost.
   The second tells that memory could not be taken back from a trace, or that a child would not know
   to do so. A new trace would then write into the old one. */
bool tmk_os_memory_was_refused(void);
bool tmk_os_is_stuck_with_old_trace(void);
