// The slow paths of application, for a closure whose arity is not the number of arguments. They
// have no places, so their frames are hidden.
//
// A partial application is the closure [code, arguments still missing, function, arguments...].
// It holds APPLY_STEP arguments at most, so the amount of code is quadratic in the largest arity.
#pragma once
#include "compiler/flow/program.h"

// The code of the partial applications that hold `held` arguments and miss `missing`.
void appliers_build_partial(FlowFunction *function, uint32_t held, uint32_t missing);

// The code that applies any closure to `count` arguments. If `count` is at most APPLY_STEP,
// `partials` has the code for each number of missing arguments, from one.
void appliers_build(FlowFunction *function, uint32_t count, const RoutineVec *partials);
