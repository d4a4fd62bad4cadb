let f g = match g () with (0 | exception Exit) when g () > 0 -> 1 | _ -> 2
