#include "runtime/core/process.h"
#include "runtime/core/mutator.h"
#include "runtime/core/program.h"
#include "runtime/core/signals.h"
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    DEFAULT_OVERHEAD = 120,
    DEFAULT_DOMAINS = sizeof(value) == 8 ? 128 : 16,
    MOST_DOMAINS = 4096,
    DEFAULT_STACK_WORDS = (sizeof(value) == 8 ? 128 : 32) << 20,
};

Process cria_process;
PluginTables cria_plugin_tables;
static void (*end_hook)(bool replacing);

// Reads "=N" with an optional k, M or G after it. A letter alone means 1.
static uintnat parse_amount(const char *text) {
    if (*text != '=')
        return 1;
    char *end;
    uintnat amount = strtoul(text + 1, &end, strncmp(text, "=0x", 3) == 0 ? 16 : 10);
    static const char units[] = "kMG";
    const char *unit = *end ? strchr(units, *end) : NULL;
    return unit ? amount << 10 * (unit - units + 1) : amount;
}

// Letters that only other runtimes know are passed over, since one environment serves them all.
static void apply_setting(Settings *settings, char letter, uintnat amount) {
    if (letter == 'b')
        settings->backtraces = amount != 0;
    else if (letter == 's')
        settings->minor_words = amount;
    else if (letter == 'o')
        settings->overhead = MAX(amount, 1);
    else if (letter == 'l')
        settings->stack_words = amount;
    else if (letter == 'd')
        settings->most_domains = amount;
    else if (letter == 'v')
        settings->verbosity = amount;
    else if (letter == 'Z')
        settings->collect_every = amount;
}

void process_init(char **arguments, const Program *program) {
    Settings settings = {.overhead = DEFAULT_OVERHEAD,
                         .stack_words = DEFAULT_STACK_WORDS,
                         .most_domains = DEFAULT_DOMAINS};
    const char *text = secure_getenv("OCAMLRUNPARAM");
    if (!text)
        text = secure_getenv("CAMLRUNPARAM");
    while (text && *text) {
        if (*text != ',')
            apply_setting(&settings, *text, parse_amount(text + 1));
        text = strchr(text, ',');
        text = text ? text + 1 : NULL;
    }
    if (settings.most_domains < 1 || settings.most_domains > MOST_DOMAINS)
        caml_fatal_error("OCAMLRUNPARAM: d, the limit on domains, must be from 1 to %d",
                         MOST_DOMAINS);
    cria_process = (Process){arguments, program, settings};
    this_mutator->backtrace_active = settings.backtraces;
    cria_plugin_tables =
        (PluginTables){program->site_count, program->file_count, program->global_count};
}

const char *process_parameters(void) {
    static _Thread_local char text[128];
    const Settings *settings = &cria_process.settings;
    snprintf(text, sizeof text, "b=%d,l=%lu,o=%lu,s=%lu,v=%lu", this_mutator->backtrace_active != 0,
             settings->stack_words, settings->overhead, settings->minor_words, settings->verbosity);
    return text;
}

// One write, so that the line stays whole among those of other processes.
static void print_line(const char *prefix, const char *format, va_list arguments) {
    char line[4096];
    vsnprintf(line, sizeof line, format, arguments);
    fprintf(stderr, "%s%s\n", prefix, line);
}

void process_warn(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line("cria: ", format, arguments);
    va_end(arguments);
}

void caml_fatal_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line("Fatal error: ", format, arguments);
    va_end(arguments);
    _exit(2);
}

void process_at_end(void (*hook)(bool replacing)) {
    end_hook = hook;
}

void process_exit(int status) {
    if (end_hook)
        end_hook(false);
    exit(status);
}

void process_before_exec(bool replacing) {
    if (replacing && end_hook)
        end_hook(true);
    signals_block_reserved(false);
}

void process_after_exec(void) {
    signals_block_reserved(true);
}
