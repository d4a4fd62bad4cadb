// Finds compiled interfaces in the request's include folders.
#pragma once
#include "compiler/driver/build.h"

typedef enum { SEARCH_VISIBLE, SEARCH_HIDDEN_TOO } SearchScope;

// Lists the folders. One that does not exist is no error.
void search_start(Build *build);

// The path of a unit's .cmi file, or NULL.
const char *search_file(Build *build, Name name, SearchScope scope);

// NULL if there is no such file, or it is that of the unit being compiled or of a standard one.
// The interface itself is not read yet.
SourceUnit *search_unit(Build *build, Name name, SearchScope scope);

// The stand-in for a unit that search_unit does not find.
SourceUnit *search_missing_unit(Build *build, Name name);
