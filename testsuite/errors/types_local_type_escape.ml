let make () =
  let module M = struct type t = Only end in
  M.Only
