/* The queue of full buffers, and their way into the output. All but tmk_sealing_queue let go of
   the lock while they work or wait, so the session may have ended when they return. */
#pragma once

#include "record/buffers.h"

void tmk_sealing_queue(struct buffer *buffer);
size_t tmk_sealing_queued(void);

/* Seals the buffers that are queued now. Returns 0 or an errno value. */
int tmk_sealing_drain(void);

/* For emitting threads: shortens the queue to `length`. Where that means waiting for another thread
   that makes no progress, it drops buffers and counts the loss. */
void tmk_sealing_relieve(size_t length, bool may_write);

/* Seals all that a crash would lose; or, when `closing`, all. Returns 0 or an errno value. */
int tmk_sealing_flush(bool closing);

/* Appends another kind of chunk, whose payload follows `header`. */
int tmk_sealing_append(struct chunk_header *header, enum chunk_kind kind, size_t size);
int tmk_sealing_append_status(enum chunk_kind kind);

void tmk_sealing_forked(void);
