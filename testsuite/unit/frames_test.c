#include "common/abi/frames.h"
#include "testsuite/unit/unit.h"

enum { CALLS = 100, CALL_BYTES = 7 };

static char code[CALLS * CALL_BYTES];
static FrameEntry entries[CALLS];
static uint32_t descriptors[CALLS * 16];

// Call number n has n % 4 live slots, n % 3 blocks and n % 2 runs.
static FrameTable make_table(void) {
    size_t used = 0;
    for (uint32_t n = 0; n < CALLS; n++) {
        FrameDescriptor head = {.frame_words = n,
                                .live_slot_count = n % 4,
                                .block_count = n % 3,
                                .live_run_count = n % 2};
        uint32_t slots[] = {n, n + 1, n + 2};
        FrameBlock blocks[] = {{3, 2 * n}, {5, 2 * n + 1}};
        frame_descriptor_write(descriptors + used, &head, slots, blocks, &(SlotRun){n + 3, 7});
        entries[n] = (FrameEntry){(n + 1) * CALL_BYTES, (uint32_t)used};
        used += frame_descriptor_words(&head);
    }
    return (FrameTable){code, code + sizeof code, entries, CALLS, descriptors};
}

START_TEST(each_return_address_gives_back_what_was_written) {
    FrameTable table = make_table();
    const FrameTable *tables[] = {&table};
    for (size_t n = 0; n < CALLS; n++) {
        const FrameDescriptor *frame = frame_tables_find(tables, 1, code + (n + 1) * CALL_BYTES);
        ck_assert_ptr_nonnull(frame);
        ck_assert_uint_eq(frame->frame_words, n);
        for (uint32_t i = 0; i < n % 4; i++)
            ck_assert_uint_eq(frame_live_slots(frame)[i], n + i);
        for (uint32_t i = 0; i < n % 3; i++) {
            ck_assert_uint_eq(frame_blocks(frame)[i].words, 3 + 2 * i);
            ck_assert_uint_eq(frame_blocks(frame)[i].site, 2 * n + i);
        }
        for (uint32_t i = 0; i < n % 2; i++)
            ck_assert(frame_live_runs(frame)[i].first == n + 3 &&
                      frame_live_runs(frame)[i].count == 7);
    }
}
END_TEST

START_TEST(other_addresses_have_no_descriptor) {
    FrameTable table = make_table();
    const FrameTable *tables[] = {&table};
    ck_assert_ptr_null(frame_tables_find(tables, 1, code));
    ck_assert_ptr_null(frame_tables_find(tables, 1, code + CALL_BYTES + 1));
    ck_assert_ptr_null(frame_tables_find(tables, 1, &table));
}
END_TEST

Suite *unit_suite(void) {
    return unit_suite_of("frames",
                         (const TTest *[]){each_return_address_gives_back_what_was_written,
                                           other_addresses_have_no_descriptor, NULL});
}
