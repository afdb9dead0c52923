/* The thread that seals buffers, so that the host's threads need not. */
#pragma once

/* Both outside any section. Failing to start is no error: emitting threads then do the work. */
void tmk_writer_start(void);
void tmk_writer_stop(void);

/* After queueing buffers: wakes the writer, or does its work if there is none or it lags. */
void tmk_writer_keep_up(void);

void tmk_writer_forked(void);
