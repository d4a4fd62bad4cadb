type !'a t

external make : 'a -> 'a t = "%makemutable"
external get : 'a t -> 'a = "%atomic_load"
external exchange : 'a t -> 'a -> 'a = "%atomic_exchange"
external compare_and_set : 'a t -> 'a -> 'a -> bool = "%atomic_cas"
external fetch_and_add : int t -> int -> int = "%atomic_fetch_add"

external make_contended : 'a -> 'a t = "caml_atomic_make_contended"

let set cell v = ignore (exchange cell v)
let incr cell = ignore (fetch_and_add cell 1)
let decr cell = ignore (fetch_and_add cell (-1))
