/* The subcommands. Each takes the arguments from its own name on, and returns the exit status. */
#pragma once

enum exit_status { STATUS_FINE = 0, STATUS_BUDGET_FAILED = 1, STATUS_UNUSABLE = 2 };

int run_command(int count, char **arguments);
int report_command(int count, char **arguments);
int counters_command(int count, char **arguments);
int heap_command(int count, char **arguments);
int dump_command(int count, char **arguments);
int top_command(int count, char **arguments);
int diff_command(int count, char **arguments);
int check_command(int count, char **arguments);
int export_command(int count, char **arguments);
int sql_command(int count, char **arguments);
