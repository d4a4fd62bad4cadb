let () = Printf.printf "%d %y" 1
