// The part of a walk that follows the data of ephemerons. Data is named through its ephemeron, and
// is retained by whatever retains the ephemeron or any of its keys.
#pragma once
#include "runtime/memprof/retainers/routes.h"

// Leads a route to a block, and follows all that this reaches. Says whether it changed anything.
typedef bool RouteFollower(value block, RouteId route);

// Once all else has been reached: follows the data of each ephemeron that holds it.
void ephemeral_reach(RouteFollower *follow);

// The walk has come to a block whose cell said that it was awaited.
void ephemeral_wake(value block);

// Once routes have changed: passes the changes on to that data.
void ephemeral_revisit(RouteFollower *follow);
