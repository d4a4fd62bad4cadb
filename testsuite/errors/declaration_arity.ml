type t = (int, int) list
