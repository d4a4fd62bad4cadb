type entry = { key : int; payload : float array }

let entries : entry list ref = ref []

let () =
  for key = 1 to 20_000 do
    entries := { key; payload = Array.make 100 0. } :: !entries
  done;
  Gc.full_major ()
