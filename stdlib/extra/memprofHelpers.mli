(** Heap profiles on request, for programs that run too long to wait for. *)

val start : float -> int -> int -> unit
(** [start rate depth threshold] samples each allocated word with probability [rate], and keeps
    [depth] frames of its call stack. From then on, SIGUSR1 appends the samples that are still
    reachable to the file [memory_profile], leaving out rows with fewer than [threshold] samples.
    That works while the program is blocked too, and interrupts no system call.

    {[ let () = MemprofHelpers.start 1e-4 20 100 ]}

    A second call starts afresh. Setting [CRIA_MEMPROF=1e-4,20,100] does the same for a program
    that makes no call.

    @raise Invalid_argument if [rate] is not between 0 and 1, or [depth] is negative. *)
