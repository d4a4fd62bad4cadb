// Lets `cria` take a last look at this process, however it exits.
#pragma once

// As early as can be, so that the look comes after every handler and destructor of the program's.
void exits_watch(void);

// Waits while `cria` looks. A signal handler may call it.
void exits_announce(void);
