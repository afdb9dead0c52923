/* The exports of the tables that `sql` queries. */
#pragma once

#include "cli/export.h"

exporter export_sqlite;
exporter export_csv;
