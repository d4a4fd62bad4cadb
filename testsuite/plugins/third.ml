let () = Printf.printf "third calls the C of second: %d\n" (Second.negate 7)
