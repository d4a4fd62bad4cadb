// Blocking sections, and the actions that wait for a safe point: signal handlers, finalisers,
// profiling callbacks and other threads.
#pragma once
#include "mlvalues.h"

CAML_BEGIN_DECLARATIONS

// Between entering and leaving, other threads run and the heap moves, so touch no value. Entering
// first runs the handlers of pending signals, and so may raise. Leaving keeps errno.
void caml_enter_blocking_section(void);
void caml_enter_blocking_section_no_pending(void);
void caml_leave_blocking_section(void);

int caml_check_pending_actions(void);
#define Caml_check_gc_interrupt(state) caml_check_pending_actions()
void caml_process_pending_actions(void);
value caml_process_pending_actions_exn(void);
value caml_process_pending_actions_with_root(value root); // returns `root`, which may have moved
#define caml_process_pending_actions_res()                                                         \
    caml_result_of_outcome(caml_process_pending_actions_exn())

// From the numbers of Sys.sigint and the like to the system's, and back.
int caml_convert_signal_number(int number);
int caml_rev_convert_signal_number(int number);

CAML_END_DECLARATIONS
