// What the resident size of a process is made of, and which calls caused the parts that have no
// samples: the allocator's spare room, threads' stacks and static data.
#pragma once
#include "profiler/monitor/blocks.h"
#include "profiler/monitor/survey.h"

typedef struct Session Session;

typedef struct {
    CauseKind kind;
    CallStack *stack;   // held; or NULL
    const char *module; // for CAUSE_MODULE
    double resident, live;
} Cause;

// A zeroed one is empty.
typedef struct {
    Arena arena;
    TraceResident parts;
    VEC(Cause *) causes;
} Account;

// It claims all that the survey has.
Account account_draw_up(Session *session, Survey *survey, const ProcessStatus *status);

void account_write_causes(const Account *account, TraceWriter *writer);
void account_free(Account *account, CallStacks *stacks);
