// What native code and the runtime agree on while a program runs.
//
// The mutator state is one struct, held in a register. These are its first words.
#pragma once

#define MUTATOR_YOUNG_LIMIT 0      // allocations and polls take their slow path below this
#define MUTATOR_YOUNG_POINTER 1    // the allocation pointer, while C runs
#define MUTATOR_STACK_LIMIT 2      // a stack check takes its slow path below this
#define MUTATOR_HANDLER 3          // the innermost handler record
#define MUTATOR_EXIT_STACK 4       // the youngest OCaml frame, while C runs
#define MUTATOR_YOUNG_START 5      // a block is young if its address, less this...
#define MUTATOR_YOUNG_BYTES 6      // ...is below this, unsigned
#define MUTATOR_BACKTRACE_ACTIVE 7 // not 0 while raises record backtraces
#define MUTATOR_STACK_FLOOR 8      // the stack limit, when that does not ask for an action
#define MUTATOR_C_STACK 9          // where C's next frame goes, on the thread's own stack
#define MUTATOR_TOUCHED 10         // three words: see access.h
#define MUTATOR_EXTRA_ARGUMENTS 14 // the arguments beyond the registers, 8 bytes each
#define MUTATOR_EXTRA_ARGUMENT_COUNT 256

// Frames
//
// A frame has one size for the whole of its function's body, and the return address into the
// caller is the word just above it. So, at a call, the stack pointer is the frame's base, and
// the word under the base is the return address that names the frame's descriptor (frames.h).
// The stack pointer is 16-aligned at every call of OCaml or C; the runtime's entries below take
// any alignment, since a path that needs no frame has one of no words. Nothing points into a frame.
// A callee preserves no register. The collector may swap a return address for a stub's, so code
// never reads one.
//
// Stacks
//
// OCaml frames lie on small stacks that move as they grow. Under its limit, each has room for
// STACK_UNCHECKED_BYTES of frames, and for the few words that the runtime's entries push. Code
// makes a stack check before it calls what may use any amount. A function that with its other
// callees may use more than the room starts by comparing what it needs with MUTATOR_STACK_FLOOR.
//
// Handlers
//
// A handler record is two words of a frame: the distance in bytes from this record to the next
// outer one, then the handler's code. To raise is to point the stack at MUTATOR_HANDLER's record,
// add the distance to MUTATOR_HANDLER, and jump to the code with the exception in the result
// register and the stack pointer still at the record. The handler puts it back at the frame's base.
//
// amd64
//
//   r14         the mutator state
//   r15         the allocation pointer. It moves down, and points at the newest block's header.
//   arguments   rax rbx rdi rsi rdx rcx r8 r9 r12 r13, and xmm0 to xmm9
//   closure     r10
//   result      rax or xmm0
//   registers   are numbered as the hardware does: rax 0, rcx 1, rdx 2, rbx 3, rbp 5, rsi 6...
//
// arm64 and arm
//
//                arm64                    arm
//   state        x28                      r11
//   allocation   x27                      r10
//   arguments    x0 to x13, d0 to d15     r0 to r7, d0 to d7
//   closure      x15                      r8
//   result       x0 or d0                 r0 or d0
//   scratch      x16, x17, x30, d31       r9, r12, lr, d14, d15
//
// A function that opens a frame stores its return address where amd64 would have it, and a path
// without a frame opens one of a single word to call the runtime. The stack is 8-aligned on arm.
// The entries below take in the first two scratch registers what amd64 passes in r10 and r11.
//
// Executables are not position-independent. Emitted code uses these entries of the runtime:
//
//   cria_slow_path    Called when `r15 < young limit` after a bump (or with no bump: a poll), and
//                     when `rsp < stack limit`. The descriptor lists the blocks, if any, and the
//                     live registers. Every register but r11, xmm15 and the flags is preserved,
//                     live values are updated, and r15 comes back bumped for the blocks. It may
//                     raise. The extra arguments are not preserved: a function reads them before
//                     its first safe point.
//   cria_write_field  Stores r10 in the field at address r11, of a major or static block or of
//                     the table of globals. Preserves all but those two and the flags, needs no
//                     stack alignment, and is no safe point.
//   cria_touch        See access.h.
//   cria_raise, cria_reraise
//                     Called, with a descriptor, to raise rax while backtraces are active.
//   cria_bound_error  Called, with a descriptor, to raise Invalid_argument "index out of bounds".
//   cria_grow_stack   Called before a function opens its frame, to bring the stack's floor down to
//                     the address in r11 (the first scratch register). Preserves the other
//                     registers and the extra arguments, and is no safe point. It may raise.
//   cria_call_c       Called, with a descriptor, to call the C function in r11 on the thread's own
//                     stack. It returns to the frame at MUTATOR_EXIT_STACK, which is how C switches
//                     from one stack to another.
//   cria_call_c_with_stack
//                     The same, when the lowest r10 bytes of the frame are arguments for C's stack.
//                     They are a whole number of pairs of words.
//   cria_switch, cria_create_bytes, cria_blit_bytes, cria_compare_strings
//                     On amd64, called in place of cria_call_c for the functions cria_fiber_switch,
//                     caml_create_bytes, caml_blit_bytes and caml_string_compare. They do the usual
//                     cases themselves.
//
// The runtime also defines the static blocks caml_exn_NAME of the predefined exceptions, and the
// custom operations caml_int32_ops, caml_int64_ops and caml_nativeint_ops.
#define STACK_UNCHECKED_BYTES 160
#define STACK_RUNTIME_BYTES 64
