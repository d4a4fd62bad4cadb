(* What the program offers its plugins. *)
exception Stop of string

type _ Effect.t += Ask : int Effect.t

let actions : (string * (unit -> string)) list ref = ref []
let register name action = actions := (name, action) :: !actions
let twice f x = f (f x)
let kept : Obj.t ref = ref (Obj.repr 0)

let weigh a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 b0 b1 b2 b3 b4 b5 b6 b7 b8 b9 c0 c1 c2 c3 c4 c5 c6 c7 c8 c9
    d0 d1 d2 d3 d4 =
  List.fold_left (fun sum x -> (sum * 3 + x) mod 1000003) 0
    [ a0; a1; a2; a3; a4; a5; a6; a7; a8; a9; b0; b1; b2; b3; b4; b5; b6; b7; b8; b9; c0; c1; c2;
      c3; c4; c5; c6; c7; c8; c9; d0; d1; d2; d3; d4 ]
