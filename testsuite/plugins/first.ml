module Names = Map.Make (String)

let counter = ref 0
let count () = incr counter; !counter
let () = Printf.printf "first starts, in %s\n" (Filename.basename __FILE__)

class point x = object method moved d = x +. d end

let () =
  Api.register "library" (fun () ->
      let names = List.fold_left (fun m s -> Names.add s (count ()) m) Names.empty [ "b"; "a" ] in
      Format.asprintf "%d %Ld %.2f %s" (Names.find "a" names)
        (Api.twice (Int64.mul 3L) 5L)
        ((new point (Float.abs (-1.5)))#moved (cos 0.))
        (Str.global_replace (Str.regexp "o") "0" "foo"));
  Api.register "exceptions" (fun () ->
      (try Api.twice (fun _ -> raise Exit) () with Exit -> ());
      try ignore (Unix.stat "/absent"); "" with Unix.Unix_error _ -> raise (Api.Stop "by first"));
  Api.register "collections" (fun () ->
      let rec build n = if n = 0 then (Gc.compact (); []) else ref n :: build (n - 1) in
      string_of_int (List.fold_left (fun sum r -> sum + !r) 0 (build 20000)));
  Api.register "effects" (fun () -> string_of_int (1 + Effect.perform Api.Ask));
  Api.register "arities" (fun () ->
      let some = Sys.opaque_identity (Api.weigh 0 1 2 3 4 5 6 7 8 9 0 1 2 3 4 5 6 7 8 9 0 1 2) in
      string_of_int (some 3 4 5 6 7 8 9 0 1 2 3 4));
  let offset = count () in
  Api.kept := Obj.repr (fun a b c d e f g h -> offset + a + b + c + d + e + f + g + h)
