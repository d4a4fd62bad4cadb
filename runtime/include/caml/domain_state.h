// The state of the calling thread's domain. Its members are private, unlike OCaml's.
#pragma once
#include "misc.h"

CAML_BEGIN_DECLARATIONS

typedef struct caml_domain_state caml_domain_state;

// NULL unless the calling thread holds the runtime lock. A program with one thread always does.
caml_domain_state *caml_get_domain_state(void);
#define Caml_state_opt (caml_get_domain_state())
#define Caml_state Caml_state_opt
#define Caml_check_caml_state() (Caml_state_opt ? (void)0 : caml_fatal_error("no domain lock held"))

CAML_END_DECLARATIONS
