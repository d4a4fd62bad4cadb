// The subcommands. Each takes its own name as argv[0], and returns the exit status.
#pragma once

enum { EXIT_BAD_INPUT = 2 };

int attach_command(int argc, char **argv);
int build_command(int argc, char **argv);
int check_command(int argc, char **argv);
int diff_command(int argc, char **argv);
int precompile_command(int argc, char **argv);
int heap_command(int argc, char **argv);
int profile_command(int argc, char **argv);
int report_command(int argc, char **argv);
int run_command(int argc, char **argv);
int toolchain_command(int argc, char **argv);
int view_command(int argc, char **argv);
