external start : float -> int -> int -> unit = "cria_memprof_start_dumps"
