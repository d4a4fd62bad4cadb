(* Prints a random well-typed program, which terminates and prints a checksum a function.

   random_program SEED [FUNCTIONS]

   The programs aim at the optimiser and the register allocator: unboxed numbers that meet at
   branches and loops, local references, closures, many arguments, exceptions, and allocation
   while many values are live. They also try to see the optimiser, through [==], finalisers,
   placeholders and Marshal. Every compiler and every setting must give the same output. *)

type ty =
  | Int
  | Bool
  | Float
  | Int32
  | Int64
  | Vec
  | Shape
  | Pair of ty * ty
  | Option of ty
  | List of ty
  | Fun of ty list * ty

type scope = { values : (string * ty) list; refs : (string * ty) list; depth : int }

let prelude =
  {|[@@@warning "-a"]
type vec = { x : float; y : float }
type shape = Dot | Blank | Line of int | Disc of float * int | Both of shape * shape
exception Stop of int
let sum = ref 0 and fuel = ref 0
let note n = sum := (!sum * 31 + n) land 0x3FFFFFFF
let spent () = decr fuel; !fuel < 0
let of_float x = if x <> x then 7 else Int64.to_int (Int64.shift_right (Int64.bits_of_float x) 34)
let of_int64 n = Int64.to_int (Int64.rem n 1000003L)
let of_int32 n = Int32.to_int (Int32.rem n 1000003l)
let rec of_shape d = function
  | Dot -> 1 | Blank -> 2 | Line n -> n | Disc (r, n) -> of_float r + n
  | Both (a, b) -> if d = 0 then 3 else of_shape (d - 1) a - of_shape (d - 1) b
let few = function a :: b :: c :: _ -> [ a; b; c ] | l -> l
type 'a handle = { alive : bool ref; held : 'a }
let collections = ref 40
let collect () = decr collections; if !collections >= 0 then Gc.full_major ()
let placeholder n = Obj.magic (if n land 1 = 0 then Obj.repr 0 else Obj.repr (ref n))
let reduce n f items =
  let rec go acc full = function [] -> acc | x :: rest -> go (if full then f acc x else x) true rest in
  go (placeholder n) false items
let rec position slots key i = if i = Array.length slots || slots.(i) = key then i else position slots key (i + 1)
let lookup n a b = let slots = Array.make 3 (placeholder n) in slots.(1) <- a; position slots b 0
let rec repeats = function a :: (b :: _ as rest) -> Bool.to_int (a == b) + 2 * repeats rest | _ -> 0
let copy flags x = Marshal.from_string (Marshal.to_string x flags) 0
|}

(* Naming the flag changes how the whole program is optimised, so only some programs do. *)
let marshals_closures = ref false

let sprintf = Printf.sprintf
let chance percent = Random.int 100 < percent
let pick choices = List.nth choices (Random.int (List.length choices))
let one_of choices = pick choices ()

let fresh =
  let count = ref 0 in
  fun () ->
    incr count;
    sprintf "v%d" !count

let rec random_type depth =
  match Random.int (if depth = 0 then 10 else 15) with
  | 0 | 1 | 2 -> Int
  | 3 | 4 -> Float
  | 5 -> pick [ Bool; Int32 ]
  | 6 | 7 -> Int64
  | 8 -> Vec
  | 9 -> Shape
  | 10 | 11 -> Pair (random_type (depth - 1), random_type (depth - 1))
  | 12 -> Option (random_type (depth - 1))
  | 13 -> List (random_type (depth - 1))
  | _ -> Fun (random_types (1 + Random.int 3) 0, random_type (depth - 1))

and random_types count depth = List.init count (fun _ -> random_type depth)

let bind name ty scope = { scope with values = (name, ty) :: scope.values }
let named types = List.map (fun ty -> (fresh (), ty)) types
let bind_all params scope = { scope with values = params @ scope.values }
let spaced params = String.concat " " (List.map fst params)
let of_type ty entries = List.filter_map (fun (n, t) -> if t = ty then Some n else None) entries

let rec constant = function
  | Int -> pick [ "0"; "1"; "(-1)"; "2"; "7"; "255"; "max_int"; "min_int"; "1000000007" ]
  | Bool -> pick [ "true"; "false" ]
  | Float -> pick [ "0."; "(-0.)"; "1."; "2.5"; "(-3.25)"; "1e10"; "0.1" ]
  | Int32 -> pick [ "0l"; "(-1l)"; "12345l"; "Int32.min_int"; "Int32.max_int" ]
  | Int64 -> pick [ "0L"; "(-1L)"; "3L"; "0x123456789ABCDEFL"; "Int64.min_int" ]
  | Vec -> sprintf "{ x = %s; y = %s }" (constant Float) (constant Float)
  | Shape -> pick [ "Dot"; "Blank"; "(Line 4)"; "(Both (Dot, Disc (1.5, 2)))" ]
  | Pair (a, b) -> sprintf "(%s, %s)" (constant a) (constant b)
  | Option a -> sprintf "(%s Some %s)" (pick [ ""; "if true then None else" ]) (constant a)
  | List a -> sprintf "[ %s; %s ]" (constant a) (constant a)
  | Fun (params, result) -> sprintf "(fun %s -> %s)" (spaced (named params)) (constant result)

(* An integer that depends on all of [code], which has the type [ty]. *)
let rec digest ty code =
  let v = fresh () and w = fresh () in
  match ty with
  | Int -> code
  | Bool -> sprintf "(Bool.to_int %s)" code
  | Float -> sprintf "(of_float %s)" code
  | Int32 -> sprintf "(of_int32 %s)" code
  | Int64 -> sprintf "(of_int64 %s)" code
  | Shape -> sprintf "(of_shape 3 %s)" code
  | Vec -> sprintf "(let %s = %s in of_float %s.x - of_float %s.y)" v code v v
  | Pair (a, b) -> sprintf "(let %s, %s = %s in %s + 3 * %s)" v w code (digest a v) (digest b w)
  | Option a -> sprintf "(match %s with None -> 5 | Some %s -> %s)" code v (digest a v)
  | List a -> sprintf "(List.fold_left (fun %s %s -> %s * 5 + %s) 1 %s)" w v w (digest a v) code
  | Fun (params, result) ->
    digest result (sprintf "(%s %s)" code (String.concat " " (List.map constant params)))

let rec expr scope ty =
  let inner = { scope with depth = scope.depth - 1 } in
  if scope.depth <= 0 || chance 8 then leaf scope ty
  else if chance 45 then "(" ^ operation inner ty ^ ")"
  else "(" ^ one_of (List.map (fun form () -> form inner ty) (forms ())) ^ ")"

and leaf scope ty =
  let names = of_type ty scope.values @ List.map (sprintf "!%s") (of_type ty scope.refs) in
  if names <> [] && chance 85 then pick names
  else if chance 30 then sprintf "(Sys.opaque_identity %s)" (constant ty)
  else constant ty

(* The order in which operands are evaluated is unspecified, so each is bound in turn. *)
and operands scope types use =
  let names = named types in
  let binding (name, ty) = sprintf "let %s = %s in " name (expr scope ty) in
  String.concat "" (List.map binding names) ^ use (List.map fst names)

and two scope a b use = operands scope [ a; b ] (fun v -> use (List.hd v) (List.nth v 1))

and integer_operation scope ty name =
  let binary = pick [ "add"; "sub"; "mul"; "logand"; "logor"; "logxor" ] in
  let shift = pick [ "shift_left"; "shift_right"; "shift_right_logical" ] in
  let divide a b =
    sprintf "if %s = %s.zero then %s else %s.%s %s %s" b name a name (pick [ "div"; "rem" ]) a b
  in
  one_of
    [ (fun () -> two scope ty ty (sprintf "%s.%s %s %s" name binary));
      (fun () -> sprintf "%s.%s %s %s" name binary (expr scope ty) (constant ty));
      (fun () -> two scope ty Int (sprintf "%s.%s %s (%s land 15)" name shift));
      (fun () -> sprintf "%s.%s %s %d" name shift (expr scope ty) (Random.int 31));
      (fun () -> two scope ty ty divide);
      (fun () -> operands scope [ ty ] (fun v -> divide (List.hd v) (constant ty))) ]

and comparable () =
  let simple () = pick [ Int; Int; Float; Int64; Int32; Option Int ] in
  if chance 30 then Pair (simple (), simple ()) else simple ()

and operation scope ty =
  let any = random_type 1 and compared = comparable () in
  match ty with
  | Int when chance 25 -> digest any (expr scope any)
  | Int when chance 10 -> two scope compared compared (sprintf "compare %s %s")
  | Int when chance 5 -> sprintf "Hashtbl.hash %s" (expr scope (pick [ Int; Pair (Int, Bool) ]))
  | Int -> integer_operation scope Int "Int"
  | Int32 when chance 25 -> sprintf "Int32.of_int %s" (expr scope Int)
  | Int32 -> integer_operation scope Int32 "Int32"
  | Int64 when chance 20 -> sprintf "Int64.of_int %s" (expr scope Int)
  | Int64 -> integer_operation scope Int64 "Int64"
  | Bool when chance 15 -> sprintf "not %s" (expr scope Bool)
  | Bool when chance 30 -> sprintf "%s %s %s" (expr scope Bool) (pick [ "&&"; "||" ]) (expr scope Bool)
  | Bool -> two scope compared compared (sprintf "( %s ) %s %s" (pick [ "="; "<>"; "<"; "<="; ">"; ">=" ]))
  | Float when chance 15 -> sprintf "float (%s land 1023)" (expr scope Int)
  | Float when chance 15 -> sprintf "%s.%s" (expr scope Vec) (pick [ "x"; "y" ])
  | Float when chance 15 -> sprintf "%s %s" (pick [ "Float.abs"; "sqrt"; "Float.neg" ]) (expr scope Float)
  | Float -> two scope Float Float (sprintf "( %s ) %s %s" (pick [ "+."; "-."; "*."; "/." ]))
  | Vec -> two scope Float Float (sprintf "{ x = %s; y = %s }")
  | Shape when chance 33 -> sprintf "Line %s" (expr scope Int)
  | Shape when chance 50 -> two scope Float Int (sprintf "Disc (%s, %s)")
  | Shape -> two scope Shape Shape (sprintf "Both (%s, %s)")
  | Pair (a, b) -> two scope a b (sprintf "(%s, %s)")
  | Option a -> sprintf "if %s then Some %s else None" (expr scope Bool) (expr scope a)
  | List a when chance 50 -> two scope a ty (sprintf "few (%s :: %s)")
  | List a -> two scope (Fun ([ any ], a)) (List any) (sprintf "List.map %s %s")
  | Fun (params, result) when chance 30 ->
    two scope (Fun (any :: params, result)) any (sprintf "%s %s")
  | Fun (params, result) ->
    let params = named params in
    sprintf "fun %s -> %s" (spaced params) (expr (bind_all params scope) result)

and forms () =
  [ let_form; let_form; if_form; if_form; match_form; match_form; ref_form; ref_form; sequence;
    sequence; call; call; local_function; recursion; try_form; fold; array_form; identity_form;
    finaliser_form; placeholder_form; marshal_form; local_exception; array_loop ]

and let_form scope ty =
  let bound = random_type 2 and name = fresh () in
  sprintf "let %s = %s in\n%s" name (expr scope bound) (expr (bind name bound scope) ty)

and if_form scope ty =
  sprintf "if %s then %s\nelse %s" (expr scope Bool) (expr scope ty) (expr scope ty)

and match_form scope ty =
  let a = random_type 1 and b = random_type 0 and v = fresh () and w = fresh () in
  let arm bound = expr (bind_all bound scope) ty in
  match Random.int 4 with
  | 0 -> sprintf "match %s with None -> %s\n| Some %s -> %s" (expr scope (Option a)) (arm []) v (arm [ (v, a) ])
  | 1 -> sprintf "let %s, %s = %s in %s" v w (expr scope (Pair (a, b))) (arm [ (v, a); (w, b) ])
  | 2 -> sprintf "match %s land 7 with 0 | 5 -> %s\n| 1 | 2 | 3 -> %s | _ -> %s" (expr scope Int) (arm []) (arm []) (arm [])
  | _ ->
    sprintf "match %s with Line %s | Disc (_, %s) when %s > 1 -> %s\n| Both (Dot, %s) -> %s | _ -> %s"
      (expr scope Shape) v v v (arm [ (v, Int) ]) w (arm [ (w, Shape) ]) (arm [])

and ref_form scope ty =
  let held = if chance 50 then ty else random_type 1 and name = fresh () in
  let inner = { scope with refs = (name, held) :: scope.refs } in
  sprintf "let %s = ref %s in\n%s; %s" name (expr scope held) (statement inner) (expr inner ty)

and statement scope =
  let inner = { scope with depth = scope.depth - 1 } in
  match Random.int 10 with
  | (0 | 1) when scope.depth > 0 ->
    let i = fresh () in
    let body () = statement (bind i Int inner) in
    sprintf "for %s = %s do %s; %s done" i (pick [ "0 to 2"; "3 downto 1"; "1 to 0" ]) (body ()) (body ())
  | 2 -> sprintf "(if %s then raise (Stop %s))" (sprintf "%s land 7 = 3" (expr inner Int)) (leaf scope Int)
  | n when n < 9 && scope.refs <> [] ->
    let name, ty = if chance 60 then List.hd scope.refs else pick scope.refs in
    sprintf "%s := %s" name (expr scope ty)
  | _ -> sprintf "note %s" (expr scope Int)

and sequence scope ty = sprintf "%s;\n%s" (statement scope) (expr scope ty)

and call scope ty =
  let fits = function name, Fun (params, result) when result = ty -> Some (name, params) | _ -> None in
  match List.filter_map fits scope.values with
  | [] -> local_function scope ty
  | callees ->
    let name, params = pick callees in
    let scope = if List.length params > 3 then { scope with depth = min scope.depth 1 } else scope in
    operands scope params (fun arguments -> String.concat " " (name :: arguments))

and local_function scope ty =
  let name = fresh () and params = named (random_types (1 + Random.int 3) 1) in
  let inner = bind name (Fun (List.map snd params, ty)) scope in
  sprintf "let %s %s = %s in\n%s" name (spaced params) (expr (bind_all params scope) ty) (call inner ty)

and recursion scope ty =
  let name = fresh () and n = fresh () and carried = fresh () and result = fresh () in
  let inner = bind_all [ (n, Int); (carried, ty) ] scope in
  let again = sprintf "%s (%s - 1) %s" name n (expr inner ty) in
  let step =
    if chance 50 then again
    else if chance 30 then sprintf "let %s = %s in %s (%s - 1) %s" result again name n result
    else sprintf "let %s = %s in %s" result again (expr (bind result ty inner) ty)
  in
  sprintf "let rec %s %s %s = if %s = 0 then %s else %s in\n%s 2 %s" name n carried n carried step name (expr scope ty)

and try_form scope ty =
  let name = fresh () in
  sprintf "try %s\nwith Stop %s -> %s" (expr scope ty) name (expr (bind name Int scope) ty)

and fold scope ty =
  let item = random_type 0 in
  operands scope [ Fun ([ ty; item ], ty); ty; List item ] (fun arguments ->
      match arguments with
      | [ step; start; items ] when chance 50 -> sprintf "Array.fold_left %s %s (Array.of_list %s)" step start items
      | _ -> String.concat " " ("List.fold_left" :: arguments))

and array_form scope ty =
  let array = fresh () in
  operands scope [ ty; ty; Int ] (fun v ->
      sprintf "let %s = [| %s; %s |] in %s.(1) <- %s; %s.(%s land 1)" array (List.hd v) (List.hd v)
        array (List.nth v 1) array (List.nth v 2))

(* A block that no compiler can make a constant. *)
and new_block scope ty =
  match ty with
  | Pair (a, b) -> "(" ^ two scope a b (sprintf "(Sys.opaque_identity %s, %s)") ^ ")"
  | _ -> "(" ^ two scope Float Float (sprintf "{ x = Sys.opaque_identity %s; y = %s }") ^ ")"

and identity_form scope ty =
  let block = if chance 30 then Vec else Pair (random_type 0, random_type 0) in
  let first = fresh () and current = fresh () and seen = fresh () in
  let inner = bind first block scope in
  let changed name = sprintf "if %s then %s else %s" (expr (bind name block inner) Bool) (new_block (bind name block inner) block) name in
  let observed =
    match Random.int 3 with
    | 0 -> sprintf "Bool.to_int (%s == %s)" (expr inner block) first
    | 1 -> sprintf "Bool.to_int (List.fold_left (fun %s _ -> %s) %s %s == %s)" current (changed current) first (leaf scope (List Int)) first
    | _ ->
      let old = fresh () in
      sprintf "let %s = ref %s and %s = ref [] in\nfor _ = 1 to 3 do %s := (let %s = !%s in %s); %s := !%s :: !%s done; repeats !%s"
        current first seen current old current (changed old) seen current seen seen
  in
  sprintf "let %s = %s in note (%s);\n%s" first (new_block scope block) observed (expr inner ty)

and finaliser_form scope ty =
  let handle = fresh () and result = fresh () in
  let check = sprintf "note (Bool.to_int !(%s.alive))" handle in
  sprintf "let %s = { alive = ref true; held = %s } in Gc.finalise (fun h -> h.alive := false) %s; %s;\nlet %s = %s in collect (); %s; %s"
    handle (expr scope Int) handle check result (expr scope ty) check result

and placeholder_form scope ty =
  let compared = comparable () and n = leaf scope Int in
  if chance 50 then
    sprintf "note (%s);\n%s" (two scope compared compared (sprintf "lookup %s %s %s" n)) (expr scope ty)
  else
    operands scope [ Fun ([ ty; ty ], ty); ty; List ty ] (fun v ->
        sprintf "reduce %s %s (%s :: %s)" n (List.hd v) (List.nth v 1) (List.nth v 2))

and marshal_form scope ty =
  let count = fresh () and next = fresh () and other = fresh () in
  if !marshals_closures then
    sprintf "let %s = ref %s in let %s () = incr %s; !%s in let %s : unit -> int = copy [ Closures ] %s in\nnote (%s ()); note (%s ()); note (%s ()); %s"
      count (expr scope Int) next count count other next next other next (expr scope ty)
  else
    let data = comparable () in
    sprintf "note %s;\n%s" (digest data (sprintf "(copy [] %s)" (expr scope data))) (expr scope ty)

and local_exception scope ty =
  let name = String.capitalize_ascii (fresh ()) and i = fresh () and caught = fresh () in
  let inner = bind i Int scope in
  let escape = sprintf "if %s then %s (%s %s)" (expr inner Bool) (pick [ "raise"; "raise_notrace" ]) name (expr inner Int) in
  let loop = if chance 50 then sprintf "for %s = 0 to 2 do %s done" i escape else sprintf "List.iter (fun %s -> %s) [ 1; 2 ]" i escape in
  sprintf "let exception %s of int in try %s; %s\nwith %s %s -> %s" name loop (expr scope ty) name caught (expr (bind caught Int scope) ty)

(* A loop over arrays of unequal lengths, which may run off either end of one. *)
and array_loop scope ty =
  let a = fresh () and b = fresh () and i = fresh () in
  let item = pick [ Int; Float ] in
  let make () = sprintf "Array.init (%s) (fun i -> %s)" (pick [ "Sys.opaque_identity 21"; "19"; "Sys.opaque_identity 3" ]) (if item = Int then "i * 7" else "float i /. 3.") in
  let index () = pick [ i; i; i; i; i ^ " + 1"; i ^ " - 1"; "0"; "18 - " ^ i ] in
  let read () = if chance 20 then leaf scope item else sprintf "%s.(%s)" (pick [ a; b ]) (index ()) in
  let operator () = pick (if item = Int then [ "+"; "-"; "lxor"; "land"; "*" ] else [ "+."; "-."; "*."; "/." ]) in
  let store () = sprintf "%s.(%s) <- (%s %s %s) %s %s" (pick [ a; b ]) (index ()) (read ()) (operator ()) (read ()) (operator ()) (read ()) in
  let step () = if chance 20 then sprintf "if %s land 3 = 1 then %s" i (store ()) else store () in
  let low = pick [ "0"; "1"; "1"; "Sys.opaque_identity (-1)" ] and high = pick [ "17"; "Sys.opaque_identity 18"; sprintf "Array.length %s - 1" a; sprintf "Array.length %s - 2" b ] in
  let range = if chance 75 then sprintf "%s to %s" low high else sprintf "%s downto %s" high low in
  sprintf "let %s = %s in let %s = %s in\n(try for %s = %s do %s done with Invalid_argument _ -> note 1);\nArray.iter (fun v -> note %s) (Array.append %s %s); %s"
    a (make ()) b (if chance 20 then a else make ()) i range (if chance 70 then step () else step () ^ "; " ^ step ())
    (digest item "v") a b (expr scope ty)

(* The fuel bounds the work, however the functions call each other. *)
let print_function scope =
  let name = fresh () and result = random_type 1 in
  let params = named (random_types (if chance 20 then 8 + Random.int 8 else 1 + Random.int 4) 1) in
  let attribute = pick [ ""; ""; "[@inline never]"; "[@inline]" ] in
  let body = expr (bind_all params { scope with depth = 2 + Random.int 3 }) result in
  Printf.printf "let%s %s %s =\nif spent () then %s else %s\n" attribute name (spaced params) (constant result) body;
  for _ = 1 to 2 do
    let arguments = List.map (fun (_, ty) -> leaf { scope with values = [] } ty) params in
    let call = "(" ^ String.concat " " (name :: arguments) ^ ")" in
    Printf.printf "let () = fuel := 50; (try note %s with Stop n -> note n)\n" (digest result call)
  done;
  Printf.printf "let () = Printf.printf \"%s %%d\\n\" !sum\n\n" name;
  bind name (Fun (List.map snd params, result)) scope

let () =
  let argument i default = if i < Array.length Sys.argv then int_of_string Sys.argv.(i) else default in
  Random.init (argument 1 0);
  marshals_closures := chance 25;
  print_string prelude;
  let scope = ref { values = []; refs = []; depth = 0 } in
  for _ = 1 to argument 2 20 do
    scope := print_function !scope
  done
