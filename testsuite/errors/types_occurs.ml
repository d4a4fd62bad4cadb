let apply_to_itself f = f f
