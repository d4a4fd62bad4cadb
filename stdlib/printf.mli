(** Formatted output.

    A conversion is [%], flags ([-] left, [0] zeros, [+] or a space for the sign, [#] alternate
    form), a width, a dot and a precision (either may be [*], taken from an argument), and a letter.

    [d i u x X o] print an [int], or after [l], [n] or [L] an [int32], [nativeint] or [int64]. [f e
    E g G h H] print a float, [s] a string, [c] a character and [B] a boolean; [F], [S] and [C] use
    OCaml's syntax. [a] takes a printer and its argument, and [t] a printer alone. [%!] flushes,
    [%%] and [%@] are those characters, and [%,] is nothing. [%(fmt%)] takes a format of the same
    type as [fmt] and then its arguments; [%{fmt%}] takes one and prints its type. *)

val fprintf : out_channel -> ('a, out_channel, unit) format -> 'a
val printf : ('a, out_channel, unit) format -> 'a
val eprintf : ('a, out_channel, unit) format -> 'a
(** Print to a channel, to [stdout] and to [stderr], once all the arguments are given. *)

val sprintf : ('a, unit, string) format -> 'a
(** Gives the text as a string. *)

val bprintf : Buffer.t -> ('a, Buffer.t, unit) format -> 'a
(** Appends the text to a buffer. *)

val ifprintf : 'b -> ('a, 'b, 'c, unit) format4 -> 'a
val ibprintf : Buffer.t -> ('a, Buffer.t, unit) format -> 'a
(** Take the arguments and print nothing. *)

val kfprintf : (out_channel -> 'd) -> out_channel -> ('a, out_channel, unit, 'd) format4 -> 'a
val ikfprintf : ('b -> 'd) -> 'b -> ('a, 'b, 'c, 'd) format4 -> 'a
val ksprintf : (string -> 'd) -> ('a, unit, string, 'd) format4 -> 'a
val kbprintf : (Buffer.t -> 'd) -> Buffer.t -> ('a, Buffer.t, unit, 'd) format4 -> 'a
val ikbprintf : (Buffer.t -> 'd) -> Buffer.t -> ('a, Buffer.t, unit, 'd) format4 -> 'a
(** The same, but they end by calling their first argument on the destination or the string. *)

val kprintf : (string -> 'b) -> ('a, unit, string, 'b) format4 -> 'a
(** @deprecated Use {!ksprintf}. *)
