(** Regular expressions, matched by backtracking.

    [.] matches any character but a newline; [*], [+] and [?] repeat greedily; [\[a-z\]] and
    [\[^a-z\]] are sets; [^] and [$] match at the ends of lines, and [\b] at those of words; [\|]
    separates alternatives; [\(] and [\)] make a group, whose text [\1] to [\9] match again; and a
    backslash quotes a special character. A position outside the string raises
    [Invalid_argument]. *)

(** A compiled expression. *)
type regexp

val regexp : string -> regexp
val regexp_case_fold : string -> regexp
(** Compile an expression; the second ignores the case of ASCII letters. @raise Failure on bad
    syntax. *)

val quote : string -> string
val regexp_string : string -> regexp
val regexp_string_case_fold : string -> regexp
(** An expression that matches exactly this text: as source, and compiled. *)

(** {1 Matching} *)

val string_match : regexp -> string -> int -> bool
(** Whether a match starts at this position. *)

val search_forward : regexp -> string -> int -> int
val search_backward : regexp -> string -> int -> int
(** The nearest position, from this one on or back, where a match starts. @raise Not_found if there
    is none. *)

val string_partial_match : regexp -> string -> int -> bool
(** Whether a match starts at this position, or could if the string went on. *)

val matched_string : string -> string
val match_beginning : unit -> int
val match_end : unit -> int
(** This domain's latest match: its text, given the same string, and its bounds. *)

val matched_group : int -> string -> string
val group_beginning : int -> int
val group_end : int -> int
(** The same for a group, counted from 1. @raise Not_found if it took no part. *)

(** {1 Replacing} *)

val global_replace : regexp -> string -> string -> string
val replace_first : regexp -> string -> string -> string
(** Replace every match, or the first, by a template, in which [\0] is the match and [\1] to [\9]
    are its groups. *)

val global_substitute : regexp -> (string -> string) -> string -> string
val substitute_first : regexp -> (string -> string) -> string -> string
(** The same, with the result of a function that is given the whole string. *)

val replace_matched : string -> string -> string
(** Fills a template from the latest match in this string. *)

(** {1 Splitting} *)

val split : regexp -> string -> string list
val bounded_split : regexp -> string -> int -> string list
(** The pieces between matches, at most so many. A match at either end is ignored. *)

val split_delim : regexp -> string -> string list
val bounded_split_delim : regexp -> string -> int -> string list
(** The same, but a match at an end gives an empty piece. *)

(** A piece, or a match. *)
type split_result = Text of string | Delim of string

val full_split : regexp -> string -> split_result list
val bounded_full_split : regexp -> string -> int -> split_result list
(** The pieces that are not empty, and the matches between them. *)

val string_before : string -> int -> string
val string_after : string -> int -> string
val first_chars : string -> int -> string
val last_chars : string -> int -> string
(** The text before a position, from a position on, and the first or last so many characters. *)
