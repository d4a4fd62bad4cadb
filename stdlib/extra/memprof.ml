type alloc_kind = Minor | Major | Major_postponed | Serialized

type sample_info = {
  n_samples : int;
  kind : alloc_kind;
  tag : int;
  size : int;
  callstack : Printexc.raw_backtrace;
}

type 'a callback = sample_info -> (Obj.t, 'a) Ephemeron.K1.t option
type 'a ctrl = { sampling_rate : float; callstack_size : int; callback : 'a callback }

external start : 'a ctrl -> unit = "cria_memprof_start"
external stop : unit -> unit = "cria_memprof_stop"
