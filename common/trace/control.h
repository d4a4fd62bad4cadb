// What `cria attach` and a program that has CRIA_CONTROL say to each other, over a Unix socket that
// keeps messages apart. Both may be of any release, so a request starts with a version.
//
//  1. The client sends "trace 1 RATE", with the descriptor of the file to write. Since the program
//     writes to that file itself, a slow client never holds it up.
//  2. The program answers CONTROL_STARTED, or with a sentence that says why not.
//  3. The client shuts down its side, or dies. The program ends the trace, and then closes.
#pragma once

#define CONTROL_REQUEST "trace 1 "
#define CONTROL_STARTED "started"

enum { CONTROL_MAX_MESSAGE = 256 };
