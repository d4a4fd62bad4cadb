(* Programs that are accepted only if types flow as they do in OCaml. *)

(* Expected types choose among constructors and fields. *)
type first = Same | Other
type second = Same | Last
type near = { x : int; y : int }
type far = { x : float; z : int }

let rank : first -> int = function Same -> 1 | Other -> 2
let width (p : near) = p.x
let made = { x = 3; y = 4 }

(* The relaxed value restriction. *)
let nothing = List.rev []
let lengths = (List.length (1 :: nothing), List.length ("one" :: nothing))

(* An alias is as general as its pattern allows. *)
let map_option f = function None as none -> none | Some x -> Some (f x)

type small = [ `A | `B of int ]

let small = function `A -> 0 | `B n -> n
let large = function #small as value -> small value | `C text -> String.length text

(* A row is closed only where no wildcard covers it. *)
let both = function `On, `On -> 2 | `Off, _ | _, `Off -> 0 | `On, _ -> 1

(* A constraint may mention its own type inside a variant. *)
type 'a boxed = [ `Box of 'a ]
type 'a open_box = 'a constraint 'a = [> 'a open_box boxed ]

(* Labels commute, and optional parameters are erased when a plain function is expected. *)
let join ?(between = ", ") ~left right = left ^ between ^ right
let shout ?(mark = "!") text = text ^ mark

(* Polymorphic recursion, fields and methods. *)
type 'a nested = Flat of 'a | Deeper of ('a * 'a) nested

let rec depth : 'a. 'a nested -> int = function Flat _ -> 0 | Deeper inner -> 1 + depth inner

type twice = { twice : 'a. ('a -> 'a) -> 'a -> 'a }

let use { twice } = (twice succ 0, twice shout "hey")
let identity = object method same : 'a. 'a -> 'a = fun x -> x end

(* Equations, existentials and refutations. *)
type _ kind = Int : int kind | Text : string kind | Pair : 'a kind * 'b kind -> ('a * 'b) kind
type any = Any : 'a kind * 'a -> any

let rec text : type a. a kind -> a -> string =
 fun kind value ->
  match (kind, value) with
  | Int, n -> string_of_int n
  | Text, s -> s
  | Pair (left, right), (a, b) -> text left a ^ "," ^ text right b

let any_text (Any (type a) ((kind, value) : a kind * a)) = text kind value
let only_int : int kind -> string = function Int -> "int" | _ -> .

(* Coercions, with and without the source type. *)
let widen (value : small) = (value :> [ small | `C of string ])
let size_of thing = (thing :> < size : int >)#size

(* Binding operators evaluate from left to right. *)
let ( let+ ) value f = Option.map f value
let ( and+ ) a b = match (a, b) with Some a, Some b -> Some (a, b) | _ -> None
let noisy n = Printf.printf "<%d>" n; Some n

(* A class's lets restrict nothing once it has a parameter. *)
class ['a] holder (value : 'a) = let cell : 'a ref = ref value in object method get = !cell end

let () =
  Printf.printf "%d %d %d %d\n" (rank Same) (width made) (fst lengths) (snd lengths);
  Option.iter print_endline (map_option string_of_int (Some 7));
  Printf.printf "%d %d %d\n" (large (widen (`B 5))) (large (`C "abc")) (both (`On, `Maybe));
  print_endline (join "right" ~left:"left");
  print_endline (String.concat " " (List.map shout [ "a"; "b" ]));
  let count, cry = use { twice = (fun f x -> f (f x)) } in
  Printf.printf "%d %d %s\n" (depth (Deeper (Flat (1, 2)))) count (identity#same cry);
  print_endline (any_text (Any (Pair (Int, Text), (identity#same 1, "one"))) ^ only_int Int);
  print_int (size_of (object method size = 9 method other = () end));
  Option.iter print_int (let+ a = noisy 1 and+ b = noisy 2 and+ c = noisy 3 in a + b + c);
  Printf.printf "\n%d %s\n" (new holder 1)#get (new holder "one")#get
