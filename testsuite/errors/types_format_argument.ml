let () = Printf.printf "%d items" "three"
