external triple : int -> int = "plugin_triple"
external negate : int -> int = "plugin_negate"

let () = Printf.printf "second sees %d, and C gives %d\n" (First.count ()) (triple 14)
