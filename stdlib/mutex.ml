type t

external create : unit -> t = "caml_ml_mutex_new"
external lock : t -> unit = "caml_ml_mutex_lock"
external try_lock : t -> bool = "caml_ml_mutex_try_lock"
external unlock : t -> unit = "caml_ml_mutex_unlock"

(* Kept whole, so that no safe point comes between taking the lock and setting up the handler. *)
let[@inline never] protect mutex action =
  lock mutex;
  let result = try action () with failure -> unlock mutex; raise failure in
  unlock mutex;
  result
