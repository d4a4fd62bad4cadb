// The collector, driven through the C interface with no OCaml code. The debug runtime also checks
// the whole heap as each test goes.
#include "runtime/core/process.h"
#include "runtime/gc/collector.h"
#include "runtime/gc/cycle.h"
#include "runtime/gc/ephemerons.h"
#include "runtime/gc/heap.h"
#include "runtime/gc/minor.h"
#include "runtime/stack/entry.h"
#include "testsuite/unit/unit.h"
#include <caml/alloc.h>

enum { NODE_NUMBER, NODE_FIRST_EDGE, EDGES = 3 };
enum { HANDLES = 64, STEPS = 40000 };

// Each test runs in its own process.
static void start_runtime(void) {
    static Program program;
    static Thread thread;
    process_init((char *[]){NULL}, &program);
    cria_process.settings.minor_words = 4096;
    cria_engine = &native_engine;
    thread_init(&thread);
    ck_assert(native_engine.prepare_domain(&first_domain));
    thread_become_first(&thread);
    collector_init();
}

START_TEST(slots_fit_their_blocks_and_know_their_numbers) {
    heap_init();
    ck_assert_uint_le(major_heap.class_count, MAX_SIZE_CLASSES);
    for (size_t words = 2; words <= MAX_SLOT_WORDS; words++) {
        const SizeClass *size_class = &major_heap.classes[major_heap.class_of[words]];
        ck_assert_uint_ge(size_class->slot_bytes, Bsize_wsize(words));
        ck_assert_uint_le(size_class->slot_bytes, Bsize_wsize(words + words / 3));
        for (size_t slot = 0; slot < size_class->slot_count; slot++)
            if (slot_number((value)(slot * size_class->slot_bytes + sizeof(value)), words) != slot)
                ck_abort_msg("slot %zu for %zu words", slot, words);
    }
}
END_TEST

// What the heap should hold: for each node, the numbers of those it points to, or 0.
static int model[STEPS + 1][EDGES];

static int number_of(value node) {
    return Is_block(node) ? Int_val(Field(node, NODE_NUMBER)) : 0;
}

static void check_against_model(value node, bool *seen) {
    static value waiting[STEPS * EDGES + 1];
    size_t count = 0;
    for (waiting[count++] = node; count > 0;) {
        node = waiting[--count];
        if (Is_long(node) || seen[number_of(node)])
            continue;
        seen[number_of(node)] = true;
        for (int edge = 0; edge < EDGES; edge++) {
            waiting[count++] = Field(node, NODE_FIRST_EDGE + edge);
            ck_assert_int_eq(number_of(waiting[count - 1]), model[number_of(node)][edge]);
        }
    }
}

static void link_nodes(value from, int edge, value to) {
    if (Is_long(from))
        return;
    model[number_of(from)][edge] = number_of(to);
    Store_field(from, NODE_FIRST_EDGE + edge, to);
}

// Pointers move between handles and fields while marking is part way, which is what barriers are
// for.
static void mutate(value *handles, int step, uint64_t *seed) {
    value *one = &handles[unit_random(seed) % HANDLES],
          *other = &handles[unit_random(seed) % HANDLES];
    int edge = (int)(unit_random(seed) % EDGES);
    mlsize_t spare = unit_random(seed) % 50 == 0 ? unit_random(seed) % 2000 : unit_random(seed) % 4;
    value node = caml_alloc(NODE_FIRST_EDGE + EDGES + spare, 0);
    Field(node, NODE_NUMBER) = Val_int(step);
    link_nodes(node, 0, *one);
    link_nodes(node, 1, *other);
    *one = node;
    if (Is_block(*other) && step % 2 == 0) {
        value moved = Field(*other, NODE_FIRST_EDGE + edge);
        link_nodes(*other, edge, step % 4 == 0 ? node : Val_unit);
        *other = moved;
    }
}

START_TEST(a_changing_graph_survives_every_kind_of_collection) {
    start_runtime();
    CAMLparam0();
    CAMLlocalN(handles, HANDLES);
    uint64_t seed = 1;
    for (int step = 1; step <= STEPS; step++) {
        mutate(handles, step, &seed);
        if (step % 16 == 0 && (major_cycle.phase != PHASE_IDLE || step % 1024 == 0)) {
            if (major_cycle.phase == PHASE_IDLE)
                minor_collect();
            cycle_work(2000);
        }
        if (step % 15000 == 0)
            collector_compact();
    }
    static bool seen[STEPS + 1];
    for (int i = 0; i < HANDLES; i++)
        check_against_model(handles[i], seen);
    ck_assert_uint_gt(major_cycle.completed, 5);
    CAMLdrop;
}
END_TEST

START_TEST(compaction_gives_a_sparse_heap_back) {
    start_runtime();
    enum { COUNT = 400000, KEPT_ONE_IN = 100 };
    CAMLparam0();
    CAMLlocal1(all);
    all = caml_alloc(COUNT, 0);
    for (int i = 0; i < COUNT; i++)
        Store_field(all, i, caml_alloc_3(0, Val_int(i), Val_unit, Val_unit));
    collector_collect_all();
    for (int i = 0; i < COUNT; i++)
        if (i % KEPT_ONE_IN != 0)
            Store_field(all, i, Val_unit);
    collector_collect_all();
    ck_assert_uint_ge(major_heap.page_count, 4 * COUNT / PAGE_WORDS);

    collector_compact();
    ck_assert_uint_eq(major_heap.page_count, 4 * COUNT / KEPT_ONE_IN / PAGE_WORDS + 1);
    ck_assert_uint_eq(major_heap.chunks.count, 1);
    for (int i = 0; i < COUNT; i += KEPT_ONE_IN)
        ck_assert_int_eq(number_of(Field(all, i)), i);
    CAMLdrop;
}
END_TEST

START_TEST(ephemeron_data_lives_as_long_as_its_key) {
    start_runtime();
    CAMLparam0();
    CAMLlocal2(ephemeron, key);
    ephemeron = ephemeron_create(1);
    key = caml_alloc_some(Val_unit);
    ephemeron_store(ephemeron, EPHEMERON_FIRST_KEY, key);
    value data = caml_alloc_some(key);
    ephemeron_store(ephemeron, EPHEMERON_DATA, data);
    collector_compact();
    ck_assert(Some_val(ephemeron_peek(ephemeron, EPHEMERON_DATA)) == key);

    key = Val_unit;
    collector_collect_all();
    ck_assert(ephemeron_peek(ephemeron, EPHEMERON_FIRST_KEY) == EPHEMERON_EMPTY);
    ck_assert(ephemeron_peek(ephemeron, EPHEMERON_DATA) == EPHEMERON_EMPTY);
    CAMLdrop;
}
END_TEST

static int finalised;

static void count_finalised(value block CAMLunused) {
    finalised++;
}

START_TEST(custom_blocks_are_finalised_once_young_or_old) {
    start_runtime();
    static value kept = Val_unit;
    caml_register_generational_global_root(&kept);
    caml_modify_generational_global_root(&kept, caml_alloc_final(1, count_finalised, 0, 1));
    caml_alloc_final(1, count_finalised, 0, 1);
    minor_collect();
    ck_assert_int_eq(finalised, 1);
    collector_compact();
    ck_assert_int_eq(finalised, 1);
    caml_remove_generational_global_root(&kept);
    collector_collect_all();
    collector_collect_all();
    ck_assert_int_eq(finalised, 2);
}
END_TEST

START_TEST(word_maps_agree_with_an_array) {
    enum { KEYS = 300 };
    uintptr_t contents[KEYS] = {0};
    WordMap map = {0};
    uint64_t seed = 2;
    for (uintptr_t step = 1; step < 20000; step++) {
        uint64_t key = 1 + unit_random(&seed) % (KEYS - 1);
        const WordEntry *entry = word_map_find(&map, key);
        ck_assert_uint_eq(entry ? entry->content : 0, contents[key]);
        contents[key] = unit_random(&seed) % 2 ? step : 0;
        if (contents[key])
            word_map_set(&map, key, step);
        else
            word_map_remove(&map, key);
    }
    word_map_free(&map);
}
END_TEST

Suite *unit_suite(void) {
    return unit_suite_of("heap",
                         (const TTest *[]){slots_fit_their_blocks_and_know_their_numbers,
                                           a_changing_graph_survives_every_kind_of_collection,
                                           compaction_gives_a_sparse_heap_back,
                                           ephemeron_data_lives_as_long_as_its_key,
                                           custom_blocks_are_finalised_once_young_or_old,
                                           word_maps_agree_with_an_array, NULL});
}
