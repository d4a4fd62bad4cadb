let () =
  print_string "one"
  print_newline ()
