#include "runtime/core/mutator.h"
#include "common/abi/values.h"
#include <caml/address_class.h>
#include <caml/memory.h>

_Thread_local struct caml_root_group *caml_local_roots;

#define CHECK_SLOT(member, slot)                                                                   \
    _Static_assert(offsetof(Mutator, member) == (slot) * sizeof(value), #member " is misplaced")

CHECK_SLOT(young_limit, MUTATOR_YOUNG_LIMIT);
CHECK_SLOT(young_pointer, MUTATOR_YOUNG_POINTER);
CHECK_SLOT(stack_limit, MUTATOR_STACK_LIMIT);
CHECK_SLOT(handler, MUTATOR_HANDLER);
CHECK_SLOT(exit_stack, MUTATOR_EXIT_STACK);
CHECK_SLOT(young_start, MUTATOR_YOUNG_START);
CHECK_SLOT(young_bytes, MUTATOR_YOUNG_BYTES);
CHECK_SLOT(backtrace_active, MUTATOR_BACKTRACE_ACTIVE);
CHECK_SLOT(stack_floor, MUTATOR_STACK_FLOOR);
CHECK_SLOT(c_stack, MUTATOR_C_STACK);
CHECK_SLOT(touched, MUTATOR_TOUCHED);
CHECK_SLOT(extra_arguments, MUTATOR_EXTRA_ARGUMENTS);
CHECK_SLOT(remembered_next, MUTATOR_REMEMBERED_NEXT);
CHECK_SLOT(remembered_end, MUTATOR_REMEMBERED_END);
CHECK_SLOT(overwritten_next, MUTATOR_OVERWRITTEN_NEXT);
CHECK_SLOT(overwritten_end, MUTATOR_OVERWRITTEN_END);
CHECK_SLOT(saved_registers, MUTATOR_SAVED_REGISTERS);
CHECK_SLOT(last_note, MUTATOR_LAST_NOTE);
CHECK_SLOT(thread, MUTATOR_THREAD);

_Static_assert(CAML_SIZE_SHIFT == HEADER_SIZE_SHIFT(sizeof(value)) &&
                   CAML_STATIC_COLOUR == COLOUR_STATIC << HEADER_COLOUR_SHIFT &&
                   Closure_tag == TAG_CLOSURE && No_scan_tag == TAG_ABSTRACT,
               "<caml/mlvalues.h> must agree with common/abi/values.h");

int caml_is_young(value block) {
    return is_young_address((uintptr_t)block);
}
