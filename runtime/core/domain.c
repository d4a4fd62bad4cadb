#include "runtime/core/domain.h"

Domain first_domain;
_Thread_local Mutator *this_mutator = &first_domain.mutator;
