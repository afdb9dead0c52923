/* `run` asks for the telemetry of MPS, OCaml and GHC through the environment, which all processes
   share. The code in this folder fits that request to the one process that it is loaded into. */
#pragma once

#define EXPORTED __attribute__((visibility("default")))

/* The absolute path with which the names of the run's files start, or "" outside a run. */
const char *stem_path(void);

/* Its last part, which is unique to the run. NULL outside a run. */
const char *stem_name(void);
