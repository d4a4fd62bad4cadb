#include "runtime/memprof/malloc/declared.h"
#include "runtime/core/thread.h"
#include "runtime/memprof/memprof.h"
#include <math.h>

enum { HEADER_BYTES = 64, STANDARD_DEVIATIONS = 3 };

typedef struct {
    double credit, variance;
    size_t last_bytes;
} Account;

static double sampling_rate;
static WordMap accounts; // by call
static _Thread_local size_t own_bytes;

void declared_start(double rate) {
    sampling_rate = rate;
    own_bytes = 0;
}

void declared_stop(void) {
    for (size_t i = 0; i < accounts.capacity; i++)
        if (accounts.entries[i].key)
            free((Account *)accounts.entries[i].content);
    word_map_free(&accounts);
}

static Account *account_of(uintptr_t call) {
    const WordEntry *entry = word_map_find(&accounts, call);
    return entry ? (Account *)entry->content : NULL;
}

void memprof_note_own_memory(size_t bytes) {
    own_bytes = bytes < sizeof(value) ? 0 : bytes; // less than a word is never declared
}

void declared_add(size_t bytes) {
    bool is_own = bytes <= own_bytes;
    own_bytes = 0;
    if (is_own || !this_mutator->exit_stack)
        return;
    uintptr_t call = (uintptr_t)this_mutator->exit_stack[-1];
    Account *account = account_of(call);
    if (!account) {
        account = table_zeroed(1, sizeof *account);
        word_map_set(&accounts, call, (uintptr_t)account);
    }
    account->credit += (double)bytes;
    account->last_bytes = bytes;
}

static double chance_of_sample(size_t bytes) {
    return 1 - pow(1 - sampling_rate, (double)bytes / sizeof(value));
}

// A sampled block stands for itself and for those that were not sampled.
static double bytes_behind(size_t bytes) {
    return (double)bytes / chance_of_sample(bytes);
}

static bool charge(Account *account, size_t bytes) {
    double behind = bytes_behind(bytes);
    account->credit -= behind;
    account->variance += behind * behind * (1 - chance_of_sample(bytes));
    return true;
}

bool declared_claim_exact(uintptr_t call, size_t bytes) {
    Account *account = account_of(call);
    if (!account || bytes < account->last_bytes || account->last_bytes == 0 ||
        bytes - account->last_bytes > MIN(bytes / 2, HEADER_BYTES))
        return false;
    account->last_bytes = 0;
    return charge(account, bytes);
}

bool declared_claim_part(uintptr_t call, size_t bytes) {
    Account *account = account_of(call);
    if (!account)
        return false;
    // A small block stands for many, and may be the first of them.
    double behind = bytes_behind(bytes), noise = behind * behind * (1 - chance_of_sample(bytes));
    double margin = STANDARD_DEVIATIONS * sqrt(account->variance + noise);
    return account->credit + margin >= behind / 2 && charge(account, bytes);
}
