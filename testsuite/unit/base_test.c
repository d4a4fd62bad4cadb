#include "common/base/buffer.h"
#include "common/base/map.h"
#include "common/base/name.h"
#include "common/base/stage.h"
#include "common/base/vec.h"
#include "testsuite/unit/unit.h"

#include <stdlib.h>

START_TEST(map_agrees_with_an_array) {
    enum { KEYS = 300 };
    Arena arena = {0};
    Map map = {0};
    static char values[16];
    char *model[KEYS] = {0};
    uint64_t seed = 1;
    for (int step = 0; step < 20000; step++) {
        uint64_t key = unit_random(&seed) % KEYS, choice = unit_random(&seed) % 32;
        model[key] = choice < sizeof values ? &values[choice] : NULL;
        map_put_int(&arena, &map, key, model[key]);
    }
    uint32_t present = 0;
    for (uint64_t key = 0; key < KEYS; key++) {
        ck_assert_ptr_eq(map_get_int(&map, key), model[key]);
        present += model[key] != NULL;
    }
    ck_assert_uint_eq(map.count, present);
    arena_free(&arena);
}
END_TEST

START_TEST(pieces_are_zeroed_and_a_sanitizer_sees_their_ends) {
    Arena arena = {0};
    for (size_t size = 1; size < 100000; size += size / 3 + 1) {
        char *piece = arena_alloc(&arena, size);
        ck_assert_int_eq(piece[0] | piece[size - 1], 0);
#ifdef __SANITIZE_ADDRESS__
        arena_alloc(&arena, 1);
        ck_assert(__asan_address_is_poisoned(piece + size));
#endif
    }
    arena_free(&arena);
}
END_TEST

// Each arena's pieces are filled with its own mark, so an overlap or a dirty slab would show.
START_TEST(arenas_that_come_and_go_share_no_memory) {
    enum { ARENAS = 40 };
    Arena arenas[ARENAS] = {0};
    struct {
        char *bytes;
        size_t size;
    } first[ARENAS] = {0};
    for (unsigned step = 0, seed = 1; step < 3000; step++) {
        int index = rand_r(&seed) % ARENAS;
        size_t size = 1 + (size_t)rand_r(&seed) % (16U << rand_r(&seed) % 17);
        char *piece = arena_alloc(&arenas[index], size);
        ck_assert(piece[0] == 0 && memcmp(piece, piece + 1, size - 1) == 0);
        memset(piece, index + 1, size);
        if (!first[index].bytes)
            first[index].bytes = piece, first[index].size = size;
        char *oldest = first[index].bytes;
        ck_assert(oldest[0] == index + 1 && memcmp(oldest, oldest + 1, first[index].size - 1) == 0);
        if (rand_r(&seed) % 8 == 0) {
            arena_free(&arenas[index]);
            first[index].bytes = NULL;
        }
    }
    for (int index = 0; index < ARENAS; index++)
        arena_free(&arenas[index]);
}
END_TEST

START_TEST(a_cleared_arena_gives_zeroed_pieces) {
    Arena arena = {0};
    for (size_t size = 10; size < 1000000; size += size / 2) {
        for (int count = 0; count < 3; count++) {
            size_t length = count == 1 ? size : 100;
            char *piece = arena_alloc(&arena, length);
            ck_assert(piece[0] == 0 && memcmp(piece, piece + 1, length - 1) == 0);
            memset(piece, 1, length);
        }
        arena_clear(&arena);
        ck_assert_uint_lt(arena.total, 100000);
    }
    arena_free(&arena);
}
END_TEST

static void expect_next(void *count, void *item) {
    int *number = item;
    *number = *number == (*(int *)count)++ ? -1 : *number;
}

START_TEST(a_stage_takes_all_its_items_in_order) {
    static int items[20000];
    for (size_t stack_bytes = 0; stack_bytes <= 1 << 20; stack_bytes += 1 << 20) {
        for (int length = 0; length < (int)COUNT_OF(items); length = 2 * length + 2) {
            int count = 0;
            Stage stage;
            stage_init(&stage, expect_next, &count, stack_bytes);
            for (int i = 0; i < length; i++) {
                items[i] = i;
                stage_give(&stage, &items[i], i % 100 == 99 ? 1 << 30 : 1);
            }
            stage_finish(&stage);
            ck_assert_int_eq(count, length);
            ck_assert(length == 0 || (items[0] == -1 &&
                                      memcmp(items, items + 1, (length - 1) * sizeof(int)) == 0));
        }
    }
}
END_TEST

START_TEST(names_are_equal_only_if_their_bytes_are) {
    NameTable table = {0};
    Name first = name_of(&table, "name0");
    for (int i = 0; i < 5000; i++)
        ck_assert_uint_eq(name_printf(&table, "name%d", i)->id, i);
    ck_assert_ptr_eq(name_of(&table, "name0"), first);
    ck_assert_ptr_ne(name_intern(&table, "a\0b", 3), name_intern(&table, "a\0c", 3));
    ck_assert_int_lt(name_compare(name_of(&table, "a"), name_of(&table, "ab")), 0);
    name_table_free(&table);
}
END_TEST

START_TEST(vectors_and_buffers_keep_their_contents_as_they_grow) {
    Arena arena = {0};
    VEC(int) numbers = {0};
    Buffer buffer = {0};
    for (int i = 0; i < 10000; i++) {
        VEC_PUSH(&arena, &numbers, i);
        buffer_printf(&buffer, "%04d", i);
    }
    long sum = 0;
    VEC_EACH (number, &numbers)
        sum += *number;
    ck_assert_int_eq(sum, 9999L * 10000 / 2);
    ck_assert_uint_eq(buffer.length, 40000);
    ck_assert_str_eq(buffer_finish(&buffer, &arena) + 39992, "99989999");
    arena_free(&arena);
}
END_TEST

Suite *unit_suite(void) {
    return unit_suite_of(
        "base", (const TTest *[]){
                    map_agrees_with_an_array, pieces_are_zeroed_and_a_sanitizer_sees_their_ends,
                    arenas_that_come_and_go_share_no_memory, a_cleared_arena_gives_zeroed_pieces,
                    a_stage_takes_all_its_items_in_order, names_are_equal_only_if_their_bytes_are,
                    vectors_and_buffers_keep_their_contents_as_they_grow, NULL});
}
