(* Scripts set this to silence #require, which in Cria says nothing. *)

let log : (string -> unit) ref = ref ignore
