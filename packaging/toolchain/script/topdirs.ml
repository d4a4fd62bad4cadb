(* Scripts call this to find topfind, which Cria has built in. All their modules have been found by
   the time that they run. *)

let dir_directory (_ : string) = ()
