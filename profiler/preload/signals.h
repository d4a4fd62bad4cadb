#pragma once

// From now on, SIGHUP, SIGINT and SIGTERM end this process as an exit does, unless it has other
// plans for them.
void signals_catch_stops(void);
