#pragma once

// Waits while `cria` takes its last look at this process. A signal handler may call it.
void exits_announce(void);
