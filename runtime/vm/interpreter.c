// The VM. Its frames, handlers and descriptors are those of native code, so the native engine's C
// walks them: this file takes the place of a target's assembly (stack/entry.h).
#include "runtime/core/access.h"
#include "runtime/core/backtrace.h"
#include "runtime/core/process.h"
#include "runtime/gc/barrier.h"
#include "runtime/stack/stack.h"
#include "runtime/vm/operations.h"
#include <caml/fail.h>

#include <math.h>

// Returning to one of these leaves the frame pointer where it is, with the result under it.
#define RETURN_POINT(opcode) __attribute__((aligned(4))) = {0, 0, 0, 0, 0, 0, 0, 0, opcode, 0, 0, 0}
const char engine_call_return[] RETURN_POINT(OP_STOP);
const char engine_bookmark_return[] RETURN_POINT(OP_BOOKMARK_RETURN);
const char engine_call_handler[] __attribute__((aligned(4))) = {OP_CAUGHT, 0, 0, 0};

// A call from C into the VM, which is where an exception that C raises lands.
typedef struct {
    void *landing[5]; // for __builtin_setjmp
    value exception;
} Entry;

static _Thread_local Entry *innermost_entry;

// Hands the frame over to C. `key` finds its descriptor.
static inline void leave_frame(value *frame, size_t frame_words, Code key) {
    value *base = frame - frame_words;
    base[-1] = (value)key;
    this_mutator->exit_stack = base;
}

__attribute__((noinline)) static void stop_at(value *frame, Code key) {
    leave_frame(frame, stack_find_frame(stack_cache(), (uintptr_t)key)->frame_words, key);
}

// Allocates the block that the descriptor has.
__attribute__((noinline, cold)) static void take_slow_path(value *frame, Code key) {
    stop_at(frame, key);
    native_slow_path();
}

// These two may move the stack, and return where the frame then is.
__attribute__((noinline)) static value *ensure_stack(value *frame, intptr_t excess_bytes) {
    uintptr_t wanted_floor = (uintptr_t)frame - (uintptr_t)excess_bytes;
    this_mutator->exit_stack = frame;
    if (excess_bytes > 0 && wanted_floor < this_mutator->stack_floor)
        native_grow_stack(wanted_floor);
    return this_mutator->exit_stack;
}

// On entry to a function, its frame may not have room yet.
__attribute__((noinline, cold)) static value *poll(value *frame, Code key) {
    size_t words = stack_find_frame(stack_cache(), (uintptr_t)key)->frame_words;
    frame = ensure_stack(frame, (intptr_t)Bsize_wsize(words + 1) - STACK_UNCHECKED_BYTES);
    leave_frame(frame, words, key);
    native_slow_path();
    return this_mutator->exit_stack + words;
}

__attribute__((noinline, cold)) _Noreturn static void fail_bound_check(value *frame, Code pc) {
    stop_at(frame, pc + 1);
    caml_array_bound_error();
}

static inline value *allocate(Mutator *mutator, value *frame, Code key, header_t header,
                              size_t fields) {
    value *block = mutator->young_pointer - (fields + 1);
    mutator->young_pointer = block;
    if (UNLIKELY((uintptr_t)block < RACY_LOAD(mutator->young_limit))) {
        take_slow_path(frame, key);
        block = mutator->young_pointer;
    }
    block[0] = (value)header;
    return block + 1;
}

static inline value wide_operand(Code pc) {
    value word;
    memcpy(&word, pc, sizeof word);
    return word;
}

static inline uintnat bytes_length(value bytes) {
    uintnat last = Bosize_val(bytes) - 1;
    return last - Byte_u(bytes, last);
}

static inline int float_order(double a, double b) {
    return (a > b) - (a < b) + !isnan(a) - !isnan(b);
}

// Copies the operands of a call to the first registers of the frame `callee`.
static inline void pass_arguments(value *frame, Code operands, int32_t count, value *callee) {
    for (int32_t i = 0; i < count; i++)
        callee[-1 - i] = frame_operand(frame, operands[i]);
}

// For a tail call, whose arguments may be in each other's registers.
static inline void replace_arguments(value *frame, Code operands, int32_t count) {
    value arguments[count + 1];
    for (int32_t i = 0; i < count; i++)
        arguments[i] = frame_operand(frame, operands[i]);
    for (int32_t i = 0; i < count; i++) {
        frame[-1 - i] = arguments[i];
        __asm__ volatile(""); // keeps the loop from becoming vector code, which is slower here
    }
}

static inline Code code_of(value closure, int32_t count, int32_t applier) {
    bool fits = Field(closure, CLOSURE_ARITY_FIELD) == Val_long(count);
    return LIKELY(fits) ? (Code)Field(closure, CLOSURE_CODE_FIELD) : (Code)(uintptr_t)applier;
}

static void leave_bookmark(value *frame) {
    BookmarkNote *note = this_mutator->last_note;
    while (note->slot != frame)
        note--;
    this_mutator->last_note = note - 1;
    *frame = (value)note->return_address;
}

#define R(n) (*frame_register(frame, pc[n]))
#define X(n) frame_operand(frame, pc[n])
#define F(n) float_of_bits(R(n))
#define U(word) ((uintnat)(word))
#define STORE_AFTER_LOADS(place, word) __atomic_store_n(&(place), word, __ATOMIC_RELEASE)
#define ADDRESS(n) ((Code)(uintptr_t)(uint32_t)pc[n])

// In words, with the opcode, and without the operands whose number varies.
enum {
#define OPCODE(name, operands) LENGTH_##name = sizeof(operands),
#include "common/abi/opcodes.def"
#undef OPCODE
    RETURN_POINT_LENGTH = 2,
};

// `words` is a constant in each case, so it takes no register.
// clang-format off
#define CASE(name) do_##name: words = LENGTH_##name;
#define GO(target) do { pc = (target); goto *handlers[*pc]; } while (0)
#define NEXT() GO(pc + words)
#define GIVE_AFTER(result, more) do { R(1) = (value)(result); GO(pc + (words + (more))); } while (0)
#define GIVE(result) GIVE_AFTER(result, 0)
#define BRANCH(condition) do { if (condition) GO(ADDRESS(words - 1)); NEXT(); } while (0)
#define CHECK(index, length) if (UNLIKELY(U(Long_val(index)) >= U(length))) fail_bound_check(frame, pc)

// The stack limit also stands for a request to poll.
#define ENTER(target) do { \
        pc = (target); \
        if (UNLIKELY(U(frame) < RACY_LOAD(mutator->stack_limit))) \
            frame = poll(frame, pc); \
        goto *handlers[*pc]; \
    } while (0)

// `first` is the index of the first of `count` operands, which the return point follows.
#define CALL(first, count, target) do { \
        Code back = pc + (first) + (count); \
        value *callee = (value *)((char *)frame - back[1]); \
        *callee = (value)back; \
        pass_arguments(frame, pc + (first), count, callee); \
        frame = callee; \
        ENTER(target); \
    } while (0)

// One function, as threaded dispatch needs: each instruction ends with its own jump to the next.
// With no `pc`, it raises `accumulator`.
// NOLINTNEXTLINE(readability-function-size)
__attribute__((noinline)) static value interpret(Code pc, value *frame, value accumulator) {
    static const void *const handlers[] = {
#define OPCODE(name, operands) &&do_##name,
#include "common/abi/opcodes.def"
#undef OPCODE
    };
    Mutator *const mutator = this_mutator;
    int words;
    if (!pc)
        goto raise;
    GO(pc);

    CASE(STOP) return *frame;
    CASE(CAUGHT) return Make_exception_result(accumulator);
    CASE(BOOKMARK_RETURN) accumulator = *frame; leave_bookmark(frame); goto give_back;
    CASE(UNREACHABLE) caml_fatal_error("the program has reached code that its types rule out");

    CASE(MOVE) GIVE(X(2));
    CASE(MOVE2) R(1) = X(2); R(3) = X(4); NEXT();
    CASE(CONSTANT) GIVE(wide_operand(pc + 2));
    CASE(GLOBAL) GIVE(*(const value *)ADDRESS(2));
    CASE(SET_GLOBAL) field_store((value *)ADDRESS(1), X(2)); NEXT();

    CASE(ADD) GIVE(U(R(2)) + U(R(3)) - 1);
    CASE(SUB) GIVE(U(X(2)) - U(R(3)) + 1);
    CASE(MUL) GIVE((U(R(2)) - 1) * U(Long_val(X(3))) + 1);
    CASE(DIV) GIVE(Val_long(Long_val(R(2)) / Long_val(X(3))));
    CASE(MOD) GIVE(Val_long(Long_val(R(2)) % Long_val(X(3))));
    CASE(AND) GIVE(R(2) & X(3));
    CASE(OR) GIVE(R(2) | X(3));
    CASE(XOR) GIVE((R(2) ^ X(3)) | 1);
    CASE(SHIFT_LEFT) GIVE(((U(R(2)) - 1) << (Long_val(X(3)) & 63)) + 1);
    CASE(SHIFT_RIGHT) GIVE(R(2) >> (Long_val(X(3)) & 63) | 1);
    CASE(SHIFT_RIGHT_LOGICAL) GIVE(U(R(2)) >> (Long_val(X(3)) & 63) | 1);
    CASE(RAW_ADD) GIVE(U(R(2)) + U(R(3)));
    CASE(RAW_SUB) GIVE(U(R(2)) - U(X(3)));
    CASE(RAW_MUL) GIVE(U(R(2)) * U(X(3)));
    CASE(RAW_DIV) GIVE(X(3) == -1 ? (value)-U(R(2)) : R(2) / X(3));
    CASE(RAW_MOD) GIVE(X(3) == -1 ? 0 : R(2) % X(3));
    CASE(RAW_XOR) GIVE(R(2) ^ X(3));
    CASE(RAW_SHIFT_LEFT) GIVE(U(R(2)) << (Long_val(X(3)) & 63));
    CASE(RAW_SHIFT_RIGHT) GIVE(R(2) >> (Long_val(X(3)) & 63));
    CASE(RAW_SHIFT_RIGHT_LOGICAL) GIVE(U(R(2)) >> (Long_val(X(3)) & 63));
    CASE(RAW32_SHIFT_RIGHT_LOGICAL) GIVE((int32_t)((uint32_t)R(2) >> (Long_val(X(3)) & 31)));
    CASE(COMPARE) GIVE(Val_long((R(2) > X(3)) - (R(2) < X(3))));
    CASE(OFFSET) GIVE(U(R(2)) + U((value)pc[3]));
    CASE(TEST) GIVE(Val_bool(operation_test(pc[4], R(2), X(3))));
    CASE(BYTE_SWAP) GIVE(__builtin_bswap64(U(R(2))) >> (64 - pc[3]));
    CASE(TAG_INT) GIVE(Val_long(R(2)));
    CASE(UNTAG_INT) GIVE(Long_val(R(2)));
    CASE(EXTEND32) GIVE((int32_t)R(2));

    CASE(FLOAT_OF_RAW) GIVE(bits_of_float((double)R(2)));
    CASE(RAW_OF_FLOAT) GIVE((value)F(2));
    CASE(FLOAT_NEGATE) GIVE(bits_of_float(-F(2)));
    CASE(FLOAT_ABS) GIVE(bits_of_float(fabs(F(2))));
    CASE(FLOAT_SQRT) GIVE(bits_of_float(sqrt(F(2))));
    CASE(FLOAT_ADD) GIVE(bits_of_float(F(2) + F(3)));
    CASE(FLOAT_SUB) GIVE(bits_of_float(F(2) - F(3)));
    CASE(FLOAT_MUL) GIVE(bits_of_float(F(2) * F(3)));
    CASE(FLOAT_DIV) GIVE(bits_of_float(F(2) / F(3)));
    CASE(FLOAT_COMPARE) GIVE(Val_long(float_order(F(2), F(3))));
    CASE(FLOAT_TEST) GIVE(Val_bool(float_condition_holds(pc[4], F(2), F(3))));

    CASE(IS_INT) GIVE(Val_bool(Is_long(R(2))));
    CASE(TAG_OF) GIVE(Val_long(__atomic_load_n(&Tag_val(R(2)), __ATOMIC_ACQUIRE)));
    CASE(ARRAY_LENGTH) GIVE(Val_long(Wosize_val(R(2))));
    CASE(BYTES_LENGTH) GIVE(Val_long(bytes_length(R(2))));
    CASE(UNBOX_INT32) GIVE((int32_t)Field(R(2), CUSTOM_DATA_FIELD));
    CASE(FIELD) GIVE(Field(R(2), pc[3]));
    CASE(FIELD2) R(1) = Field(R(2), pc[3]); R(4) = Field(R(5), pc[6]); NEXT();
    CASE(SET_FIELD) field_store(&Field(R(1), pc[2]), X(3)); NEXT();
    CASE(SET_RAW_FIELD) STORE_AFTER_LOADS(Field(R(1), pc[2]), X(3)); NEXT();
    CASE(TOUCH) if (UNLIKELY(*access_filter_of(R(1)))) access_report(R(1), X(2), (uint32_t)pc[3]); NEXT();

    // A checked access goes on to the unchecked one.
    CASE(CHECK_BOUND) CHECK(X(1), Long_val(X(2))); NEXT();
    CASE(CHECK_ARRAY) CHECK(X(1), Wosize_val(R(2))); NEXT();
    CASE(CHECK_BYTES) CHECK(X(1), bytes_length(R(2))); NEXT();
    CASE(CHECKED_ARRAY_GET) {
        value array = R(2), index = X(3);
        CHECK(index, Wosize_val(array));
        GIVE(Field(array, Long_val(index)));
    }
    CASE(ARRAY_GET) GIVE(Field(R(2), Long_val(X(3))));
    CASE(CHECKED_ANY_ARRAY_GET) CHECK(X(3), Wosize_val(R(2)));
    CASE(ANY_ARRAY_GET) {
        value element = Field(R(2), Long_val(X(3)));
        if (Tag_val(R(2)) != Double_array_tag)
            GIVE(element);
        value *box = allocate(mutator, frame, pc + 2, Make_header(1, Double_tag, 0), 1);
        *box = element;
        GIVE(box);
    }
    CASE(CHECKED_BYTE_GET) CHECK(X(3), bytes_length(R(2)));
    CASE(BYTE_GET) GIVE(Val_long(Byte_u(R(2), Long_val(X(3)))));
    CASE(CHECKED_ARRAY_SET) CHECK(X(2), Wosize_val(R(1)));
    CASE(ARRAY_SET) field_store(&Field(R(1), Long_val(X(2))), X(3)); NEXT();
    CASE(CHECKED_RAW_ARRAY_SET) CHECK(X(2), Wosize_val(R(1)));
    CASE(RAW_ARRAY_SET) STORE_AFTER_LOADS(Field(R(1), Long_val(X(2))), X(3)); NEXT();
    CASE(CHECKED_ANY_ARRAY_SET) CHECK(X(2), Wosize_val(R(1)));
    CASE(ANY_ARRAY_SET)
        if (Tag_val(R(1)) != Double_array_tag)
            goto do_ARRAY_SET;
        Field(R(1), Long_val(X(2))) = Field(X(3), 0);
        NEXT();
    CASE(CHECKED_BYTE_SET) CHECK(X(2), bytes_length(R(1)));
    CASE(BYTE_SET) Byte_u(R(1), Long_val(X(2))) = (unsigned char)Long_val(X(3)); NEXT();
    CASE(LOAD) GIVE(operation_load(R(2), X(3), pc[4]));
    CASE(STORE) operation_store(R(1), X(2), X(3), pc[4]); NEXT();

#define MAKE(count) do { \
        size_t fields = (count); \
        value *block = allocate(mutator, frame, pc + 1, U(wide_operand(pc + 2)), fields); \
        for (size_t i = 0; i < fields; i++) \
            block[i] = X(LENGTH_MAKE + i); \
        GIVE_AFTER(block, LENGTH_MAKE - words + fields); \
    } while (0)
    CASE(MAKE1) MAKE(1);
    CASE(MAKE2) MAKE(2);
    CASE(MAKE3) MAKE(3);
    CASE(MAKE) MAKE(Wosize_hd(U(wide_operand(pc + 2))));
    CASE(MAKE_LARGE)
        stop_at(frame, pc + 1);
        accumulator = operation_make_large(frame, pc);
        GIVE_AFTER(accumulator, Wosize_val(accumulator));
    CASE(FLATTEN) operation_flatten(R(1)); NEXT();

    CASE(JUMP) GO(ADDRESS(1));
    CASE(LOOP)
        if (UNLIKELY(U(frame) < RACY_LOAD(mutator->stack_limit)))
            frame = poll(frame, pc + 1);
        GO(ADDRESS(1));
    CASE(IF_EQ) BRANCH(R(1) == R(2));
    CASE(IF_NE) BRANCH(R(1) != R(2));
    CASE(IF_LT) BRANCH(R(1) < R(2));
    CASE(IF_GE) BRANCH(R(1) >= R(2));
    CASE(IF_LE) BRANCH(R(1) <= R(2));
    CASE(IF_GT) BRANCH(R(1) > R(2));
    CASE(IF_EQ_LITERAL) BRANCH(R(1) == pc[2]);
    CASE(IF_NE_LITERAL) BRANCH(R(1) != pc[2]);
    CASE(IF_LT_LITERAL) BRANCH(R(1) < pc[2]);
    CASE(IF_GE_LITERAL) BRANCH(R(1) >= pc[2]);
    CASE(IF_LE_LITERAL) BRANCH(R(1) <= pc[2]);
    CASE(IF_GT_LITERAL) BRANCH(R(1) > pc[2]);
    CASE(IF_FLOAT) BRANCH(float_condition_holds(pc[3], F(1), F(2)));
    CASE(IF_NOT_FLOAT) BRANCH(!float_condition_holds(pc[3], F(1), F(2)));
    CASE(IF_INT) BRANCH(Is_long(R(1)));
    CASE(IF_BLOCK) BRANCH(Is_block(R(1)));
    CASE(SWITCH) GO(ADDRESS(words + ((R(1) - pc[2]) >> 1)));
    CASE(SWITCH_TAG) GO(ADDRESS(words + Tag_val(R(1))));

    CASE(CALL1) CALL(2, words - 2, ADDRESS(1));
    CASE(CALL2) CALL(2, words - 2, ADDRESS(1));
    CASE(CALL3) CALL(2, words - 2, ADDRESS(1));
    CASE(CALL4) CALL(2, words - 2, ADDRESS(1));
    CASE(CALL) CALL(words, pc[2], ADDRESS(1));
    CASE(APPLY1) CALL(2, words - 2, code_of(frame[-2], 1, pc[1]));
    CASE(APPLY2) CALL(2, words - 2, code_of(frame[-3], 2, pc[1]));
    CASE(APPLY) CALL(words, pc[2], code_of(frame[-pc[2]], pc[2] - 1, pc[1]));
    CASE(TAIL_CALL2) replace_arguments(frame, pc + 2, words - 2); ENTER(ADDRESS(1));
    CASE(TAIL_CALL3) replace_arguments(frame, pc + 2, words - 2); ENTER(ADDRESS(1));
    CASE(TAIL_CALL) replace_arguments(frame, pc + words, pc[2]); ENTER(ADDRESS(1));
    CASE(TAIL_APPLY1) replace_arguments(frame, pc + 2, words - 2); ENTER(code_of(frame[-2], 1, pc[1]));
    CASE(TAIL_APPLY2) replace_arguments(frame, pc + 2, words - 2); ENTER(code_of(frame[-3], 2, pc[1]));
    CASE(TAIL_APPLY)
        replace_arguments(frame, pc + words, pc[2]);
        ENTER(code_of(frame[-pc[2]], pc[2] - 1, pc[1]));
    CASE(RETURN)
        accumulator = X(1);
    give_back:
        pc = (Code)*frame;
        frame = (value *)((char *)frame + pc[1]);
        R(0) = accumulator;
        GO(pc + RETURN_POINT_LENGTH);
    CASE(ENSURE_STACK)
        if (UNLIKELY(U(frame) - U(pc[1]) < mutator->stack_floor))
            frame = ensure_stack(frame, pc[1]);
        NEXT();

    CASE(C_CALL) {
        // A callee ignores the arguments after its own, which repeat its last.
        value (*callee)(value, value, value, value, value) = *(void *const *)ADDRESS(2);
        int32_t count = pc[4];
        leave_frame(frame, (size_t)pc[3], pc + 1);
        if (count <= 2)
            GIVE_AFTER(callee(X(5), X(4 + count), 0, 0, 0), count);
        accumulator = callee(X(5), X(6), X(7), X(4 + MIN(count, 4)), X(4 + count));
        // This is how cria_fiber_switch, which has three arguments, returns on another stack.
        pc = (Code)mutator->exit_stack[-1] - 1;
        frame = mutator->exit_stack + pc[3];
        GIVE_AFTER(accumulator, pc[4]);
    }
    CASE(C_CALL_FLOAT)
        leave_frame(frame, (size_t)pc[3], pc + 1);
        GIVE_AFTER(operation_call_with_floats(frame, pc), pc[4]);

    CASE(PUSH_HANDLER) {
        value *record = &R(1);
        record[0] = (char *)mutator->handler - (char *)record;
        record[1] = (value)ADDRESS(2);
        mutator->handler = record;
        NEXT();
    }
    CASE(POP_HANDLER) mutator->handler = (char *)&R(1) + R(1); NEXT();
    CASE(CATCH) frame = frame_register(frame, -pc[2]); GIVE(accumulator);
    CASE(RAISE)
        accumulator = X(1);
        if (UNLIKELY(mutator->backtrace_active) && pc[2] != BYTECODE_RAISE_UNTRACED) {
            stop_at(frame, pc + 1);
            backtrace_record(accumulator, pc[2] == BYTECODE_RAISE_AGAIN);
        }
    raise:
        frame = mutator->handler;
        mutator->handler = (char *)frame + frame[0];
        GO((Code)frame[1]);
}
// clang-format on

__attribute__((noinline)) static value run_entry(Entry *entry, Code code, value *frame) {
    if (__builtin_setjmp(entry->landing))
        return interpret(NULL, NULL, innermost_entry->exception);
    return interpret(code, frame, Val_unit);
}

static int argument_count(const void *code) {
    for (int count = PROGRAM_APPLY_COUNT; count > 1; count--)
        if (code == cria_process.program->apply[count - 1])
            return count;
    return 1;
}

value engine_call(const void *code, value closure, const value *arguments, Mutator *mutator) {
    int count = argument_count(code);
    value *frame = (value *)mutator->handler - 1;
    for (int i = 0; i < count; i++)
        frame[-1 - i] = arguments[i];
    frame[-1 - count] = closure;

    Entry entry, *outer = innermost_entry;
    innermost_entry = &entry;
    value outcome = run_entry(&entry, code, frame);
    innermost_entry = outer;
    return outcome;
}

void engine_raise(value exception, Mutator *mutator CAMLunused) {
    innermost_entry->exception = exception;
    __builtin_longjmp(innermost_entry->landing, 1);
}
