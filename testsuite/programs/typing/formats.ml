(* The compiler's reading of a format, shown constructor by constructor. *)

let rec shape (value : Obj.t) =
  if Obj.is_int value then string_of_int (Obj.obj value)
  else if Obj.tag value = Obj.string_tag then Printf.sprintf "%S" (Obj.obj value)
  else
    let fields = List.init (Obj.size value) (fun i -> shape (Obj.field value i)) in
    Printf.sprintf "(%d: %s)" (Obj.tag value) (String.concat " " fields)

let show (format : _ format6) = print_endline (shape (Obj.repr format))

let () =
  show "";
  show "a%%b%@c%,text%!";
  show "%d%+i% d%#x%#X%#o%u%#d%#u";
  show "%5d%-5d%05d%*d%-*d%0*d%.3d%.*d%*.*d%0d";
  show "%ld%nx%Lu%l %n %L %N";
  show "%f%+e% E%g%G%F%#F%h%H%8.2f%08.*f";
  show "%s%S%10s%-10S%*s%b%5B%c%C%0c";
  show "%a%t%r";
  show "%_d%_5s%_S%_c%_C%_0c%_3.2f%_b%_ld%_l%_r%_[a]";
  show "%[a-c]%3[^]x-]%[%%%@-]%[-a]";
  show "%{%d%s%}%(%*d%a%)%_{%c%}%_(%f%)%(%(%b%)@[<%d>%)";
  show "@[@[<hov 2>@[<v %d>@]@{<tag>@{@}@,@ @;@;<1>@;< 2 -3 >@;<x@?@\n@.@<4>@<@@@%%@%d@x@"
