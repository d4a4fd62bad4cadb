// Numbers and names as people should read them. Results live in the arena.
#pragma once
#include "profiler/analysis/profile.h"

// "72 MB", with no digit that sampling cannot support. Units are powers of 1000.
const char *words_bytes(Arena *arena, Amount amount);
const char *words_bytes_and_error(Arena *arena, Amount amount); // "72 ± 5 MB"
const char *words_size(Arena *arena, double bytes);             // to three digits at most
const char *words_count(Arena *arena, double count);            // "600,000": two digits
const char *words_share(Arena *arena, double part, double whole);
const char *words_seconds(Arena *arena, double seconds);
const char *words_rate(Arena *arena, double rate); // "1e-4"

// "live at exit"; or "live at the end" where the trace stops before the program does.
const char *words_metric(const Profile *profile, Metric metric);

// Without the "Stdlib__" that users do not write.
const char *words_function(Arena *arena, const char *function);

// "from 2 s, through Cache", if the options leave out some of the samples; or NULL.
const char *words_selection(Profile *profile);

// The steps from the root, joined by " > ".
const char *words_path(Arena *arena, const Retainer *retainer);

// The length of the UTF-8 character at `text`, or 0 if the bytes there are not one.
size_t words_character_length(const char *text);

// Valid UTF-8 without control characters, so safe for a terminal and for XML.
const char *words_printable(Arena *arena, const char *text);

// In characters. The text must be printable.
size_t words_width(const char *text);

// Printable, and at most `width` characters: template arguments go first, then the modules in a
// name of C++ or Rust, then the start, since the end of a name says most.
const char *words_fit(Arena *arena, const char *text, size_t width);

// The same for source text, which loses its end.
const char *words_cut(Arena *arena, const char *text, size_t width);
