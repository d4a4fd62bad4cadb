(** Calls C functions by name, with no stubs, and passes OCaml functions to C. It needs
    [libffi.so.8] at run time. A signature that is not the function's own corrupts memory.

    {[
      open Foreign

      let cbrt = foreign ~from:"libm.so.6" "cbrt" (double @-> returning double)
      let order = funptr (ptr int @-> ptr int @-> returning int)
      let qsort = foreign "qsort" (ptr int @-> size_t @-> size_t @-> order @-> returning void)
    ]}

    Structures are passed by pointer only: reach their fields with {!field}. *)

(** {1 Types} *)

(** A C type, whose values OCaml sees as ['a]. *)
type 'a typ

(** The signature of a C function. *)
type 'a fn

(** An address of values of one type. *)
type 'a ptr

val void : unit typ
(** No result. As an argument, it passes nothing. *)

val bool : bool typ
val char : char typ
val int8 : int typ
val uint8 : int typ
val int16 : int typ
val uint16 : int typ
val int : int typ
val uint : int typ
val long : int typ
val size_t : int typ
(** Integers, which keep the low bits that fit in either direction. *)

val int32 : int32 typ
val int64 : int64 typ
val nativeint : nativeint typ
val float : float typ
val double : float typ
(** [nativeint] is C's [long], with all its bits; [float] has single precision. *)

val ptr : 'a typ -> 'a ptr typ

val string : string typ
val string_opt : string option typ
(** [const char *], copied in both directions. C may use an argument only during the call. [NULL] is
    [None], or for [string] raises [Failure]. *)

val bytes : bytes typ
(** A buffer that C fills, for arguments only. It is copied out before the call and back after. *)

val funptr : ('a -> 'b) fn -> ('a -> 'b) typ [@@cria.needs "malloc"]
(** A function pointer. C may call an OCaml argument only during the call; for longer, see {!keep}.
    If it raises, C gets zero from it and from every later call, and the exception is raised again
    when C returns. *)

val size_of : 'a typ -> int

(** {1 Functions} *)

val ( @-> ) : 'a typ -> 'b fn -> ('a -> 'b) fn
val returning : 'a typ -> 'a fn

val variadic : 'a fn -> 'a fn
(** Marks where the dots are, as in [string @-> variadic (double @-> returning int)]. As in C, what
    follows is not [float] or narrower than [int]. *)

val foreign : ?from:string -> ?release_lock:bool -> string -> ('a -> 'b) fn -> 'a -> 'b
[@@cria.needs "malloc"]
(** The function of this name, in the shared library [from] or else in those already loaded. With
    [release_lock], other threads run during a call; give it to a function that blocks, or that
    waits for callbacks from threads of its own.

    @raise Failure if libffi, the library or the name cannot be found. *)

val symbol : ?from:string -> string -> 'a typ -> 'a ptr
(** The address of a global variable. @raise Failure as {!foreign} does. *)

val errno : unit -> int
(** [errno] after this thread's latest call, before which it was 0. *)

val keep : ('a -> 'b) fn -> ('a -> 'b) -> unit ptr * (unit -> unit)
(** A function pointer that lasts until the second result is called. If the function raises, the
    program ends as on any uncaught exception. *)

(** {1 Pointers}

    Using a null pointer, or leaving memory that {!allocate} or {!of_bigarray} gave, raises
    [Invalid_argument]. Other addresses cannot be checked. *)

val allocate : 'a typ -> int -> 'a ptr
(** Zeroed memory for this many values. It lives as long as OCaml holds a pointer derived from this
    one; what C holds does not count. *)

val of_bigarray : 'a typ -> (_, _, _) Bigarray.Genarray.t -> 'a ptr
(** The data of an array, which the pointer keeps alive. *)

val null : 'a typ -> 'a ptr
val is_null : 'a ptr -> bool

val get : 'a ptr -> int -> 'a
val set : 'a ptr -> int -> 'a -> unit
(** Read and write the element at an index. Strings, bytes and functions cannot be written. *)

val add : 'a ptr -> int -> 'a ptr
(** Moves by this many elements. *)

val field : 'a ptr -> offset:int -> 'b typ -> 'b ptr
(** What lies this many bytes further, at another type. *)

val cast : 'b typ -> 'a ptr -> 'b ptr

val read_string : 'a ptr -> length:int -> string
(** A copy of this many bytes. *)

val address : 'a ptr -> nativeint
val of_address : 'a typ -> nativeint -> 'a ptr
