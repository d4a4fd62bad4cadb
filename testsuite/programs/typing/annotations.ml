(* What annotations and opens tell the type checker in less common places. *)

module Shape = struct
  type t = Dot | Line of int

  exception Empty of int
end

(* The annotation of a parameter is known before the body of an earlier function is typed. *)
let rec total () = length (Line 2) + scaled ~by:Dot () + scaled ()
and length (shape : Shape.t) = match shape with Dot -> 0 | Line n -> n
and scaled ?(by : Shape.t = Line 5) () = 10 * length by

let measure make =
  match make () with
  | Shape.(Line n | exception Empty n) -> n
  | (Dot | exception Exit : Shape.t) -> 0
  | (exception Not_found : Shape.t) -> -1

(* The rest of a row that mentions a universal variable is universal too. *)
let choose : 'a. 'a -> [< `Given of 'a | `Default ] -> 'a =
 fun default -> function `Default -> default | `Given x -> x

type wrapper = { wrap : 'a. 'a -> [> `Given of 'a ] }

let wrapper = { wrap = (fun x -> `Given x) }

let () =
  Printf.printf "%d\n" (total ());
  List.iter
    (fun make -> Printf.printf "%d " (measure make))
    [
      (fun () -> Line 3);
      (fun () -> raise (Shape.Empty 4));
      (fun () -> raise Exit);
      (fun () -> raise Not_found);
    ];
  Printf.printf "%d %s\n" (choose 1 `Default) (choose "" (wrapper.wrap "given"))

(* What an open reaches through an alias keeps its types under [module type of]. *)
module Outer = struct
  module Unit = struct
    type t = Metre
  end
end

module Alias = Outer
open Alias

module Same : module type of Unit = Unit

let (_ : Outer.Unit.t) = Same.Metre

(* A GADT's index may mention a type that is not injective, with variables of an outer function. *)
module Task : sig
  type 'a t
end = struct
  type 'a t = 'a
end

type ('a, 'f) run = Now : ('a, 'a) run | Later : 'a -> ('a, 'a Task.t) run

let postponed default (run : ('a, 'a Task.t) run) = match run with Later x -> x | _ -> default
let () = Printf.printf "%d\n" (postponed 0 (Later 8))

let () =
  let key = Format.synchronized_formatter_of_out_channel stdout in
  Format.fprintf (Domain.DLS.get key) "by domain@."
