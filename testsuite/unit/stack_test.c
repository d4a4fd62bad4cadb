// Stack walks and their bookmarks, over frames that the test lays out by hand.
#include "runtime/core/process.h"
#include "runtime/stack/stack.h"
#include "testsuite/unit/unit.h"

enum { KINDS = 3, CODE = 0x1000, STACK_WORDS = 1 << 15, YOUNG = 0x10000, OLD = 0x20000 };

// Kind k returns to CODE + 8 + 8k, has site k + 1, 1 + 2k words, and a value in its last word.
static const uint32_t descriptors[] = {1, 1, 0, 1, 0, 0, 3, 2, 0, 1, 0, 2, 5, 3, 0, 1, 0, 4};
static const FrameEntry entries[KINDS] = {{8, 0}, {16, 6}, {24, 12}};
static const FrameTable table = {(const char *)CODE, (const char *)CODE + 32, entries, KINDS,
                                 descriptors};

static value stack[STACK_WORDS];
static Thread thread;
static uint32_t kinds[STACK_WORDS]; // of the frames, outermost first
static size_t depth, visits;

static void start(void) {
    static const FrameTable *const tables[] = {&table};
    static const Program program = {.frame_tables = tables, .frame_table_count = 1};
    cria_process.program = &program;
    thread_init(&thread);
    ck_assert(stack_prepare_domain(&first_domain));
    thread_become_first(&thread);
    this_mutator->young_start = YOUNG;
    this_mutator->young_bytes = OLD - YOUNG;
    Fiber *fiber = fiber_create(false);
    ck_assert_ptr_nonnull(fiber);
    fiber->parent = NULL;
    fiber->floor = (char *)stack;
    fiber->high = (char *)&stack[STACK_WORDS];
    fiber->exit_stack = &stack[STACK_WORDS - 8]; // the fiber's base, with no frame beyond it
    fiber_enter(fiber, this_mutator);
    this_mutator->exit_stack[-1] = (value)engine_call_return;
}

static void push(uint32_t kind) {
    this_mutator->exit_stack[-2] = YOUNG;
    this_mutator->exit_stack -= 2 + 2 * kind;
    this_mutator->exit_stack[-1] = (value)CODE + 8 + 8 * (value)kind;
    kinds[depth++] = kind;
}

// As a raise does: it leaves the notes behind, and the handler's frame then makes another call.
static void unwind(size_t count) {
    for (size_t i = 0; i <= count; i++)
        this_mutator->exit_stack += 2 + 2 * kinds[--depth];
    push(kinds[depth]);
}

static void promote(value *root) {
    if (Is_long(*root)) // the fiber's job
        return;
    ck_assert_int_eq(*root, YOUNG);
    *root = OLD;
    visits++;
}

static void expect_old(value *root) {
    ck_assert_int_eq(*root, OLD);
    visits++;
}

static size_t scan(RootScope scope, RootVisitor *visit) {
    visits = 0;
    thread_park();
    stack_scan(&thread, scope, visit, NULL);
    return visits;
}

START_TEST(a_minor_scan_stops_at_frames_that_it_has_seen) {
    start();
    for (uint32_t i = 0; i < 3000; i++)
        push(i % KINDS);
    ck_assert_uint_eq(scan(ROOTS_YOUNG, promote), 3000);
    // No running code could make this change, so a scan that notices it has gone too far.
    stack[STACK_WORDS - 10] = YOUNG;
    push(0);
    ck_assert_uint_eq(scan(ROOTS_YOUNG, promote), 1);
}
END_TEST

START_TEST(walks_stay_right_as_the_stack_grows_and_unwinds) {
    static uint32_t listed[STACK_WORDS];
    start();
    uint64_t seed = 3;
    push(0);
    for (int round = 0; round < 300; round++) {
        for (size_t count = unit_random(&seed) % 300; count > 0 && depth < 4000; count--)
            push((uint32_t)(unit_random(&seed) % KINDS));
        if (unit_random(&seed) % 2) {
            scan(ROOTS_YOUNG, promote);
            ck_assert_uint_eq(scan(ROOTS_ALL, expect_old), depth);
        }
        if (unit_random(&seed) % 2) {
            Sites fresh = {0};
            size_t unchanged = stack_list_new_sites(&fresh);
            ck_assert_uint_eq(unchanged + fresh.count, depth);
            for (size_t i = 0; i < depth; i++) {
                listed[i] = i < unchanged ? listed[i] : fresh.items[depth - 1 - i];
                if (listed[i] != kinds[i] + 1)
                    ck_abort_msg("frame %zu in round %d", i, round);
            }
            TABLE_FREE(fresh);
        }
        unwind(unit_random(&seed) % MIN(depth, 250));
    }
}
END_TEST

START_TEST(a_list_of_sites_ends_at_its_limit_or_the_handler) {
    start();
    push(2);
    push(1);
    this_mutator->handler = this_mutator->exit_stack;
    push(0);
    Sites sites = {0};
    stack_list_sites(&sites, 1, false);
    ck_assert_uint_eq(sites.count, 1);
    stack_list_sites(&sites, 10, true);
    ck_assert_uint_eq(sites.count, 3);
    ck_assert_mem_eq(sites.items, ((uint32_t[]){1, 1, 2}), 3 * sizeof(uint32_t));
}
END_TEST

Suite *unit_suite(void) {
    return unit_suite_of("stack",
                         (const TTest *[]){a_minor_scan_stops_at_frames_that_it_has_seen,
                                           walks_stay_right_as_the_stack_grows_and_unwinds,
                                           a_list_of_sites_ends_at_its_limit_or_the_handler, NULL});
}
