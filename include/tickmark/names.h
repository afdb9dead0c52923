/* Names for strings, addresses, threads and moments. Text is copied, and cut at TMK_STRING_LIMIT
   bytes. All but marks are recorded whatever kinds are on, and flight mode never overwrites them.
 */
#ifndef TICKMARK_NAMES_H
#define TICKMARK_NAMES_H

#include <tickmark/detail/compiler.h>

TMK_BEGIN_C_

/* A string that the trace holds once, for fields of type `interned`. 0 stands for NULL. */
typedef uint32_t tmk_string;

/* Equal texts give equal results, which stay valid for the life of the process and its forks. Works
   before tmk_start too. */
TMK_API_ tmk_string tmk_intern(const char *text);

/* From now on, `ptr` and `addr` fields that equal `address` are shown as `text`. NULL takes the
   label off. */
TMK_API_ void tmk_label(const void *address, const char *text);

/* Names the calling thread. Works before tmk_start too. */
TMK_API_ void tmk_thread_name(const char *text);

/* Records a moment in the application, such as "cache warmed". Its kind is `mark`. */
TMK_API_ void tmk_mark(const char *text);

/* Gives every report of this trace, and of later forks, a warning such as "The lazy sweep is not
   measured." Saying the same again adds nothing. `tickmark check` then passes no budget. */
TMK_API_ void tmk_warning(const char *sentence);

/* For tickmark's own adapters: a warning that puts only some figures in doubt. */
enum tmk_subject_ {
    TMK_ABOUT_ALL_,
    TMK_ABOUT_NO_FIGURE_,
    TMK_ABOUT_PAUSES_,
    TMK_ABOUT_CALLS_,
};
TMK_API_ void tmk_warning_about_(enum tmk_subject_ subject, const char *sentence);

TMK_END_C_

#if TMK_LEVEL == 0
#define tmk_intern(text) TMK_NEVER_VALUE_(tmk_string, tmk_intern(text))
#define tmk_label(address, text) TMK_NEVER_(tmk_label(address, text))
#define tmk_thread_name(text) TMK_NEVER_(tmk_thread_name(text))
#define tmk_warning(sentence) TMK_NEVER_(tmk_warning(sentence))
#define tmk_warning_about_(subject, sentence) TMK_NEVER_(tmk_warning_about_(subject, sentence))
#define tmk_mark(text) TMK_NEVER_(tmk_mark(text))
#endif

#endif
