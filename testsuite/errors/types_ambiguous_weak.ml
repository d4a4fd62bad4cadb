(* The weak variable could become either of two types that differ outside the case. *)
type (_, _) equal = Same : ('a, 'a) equal

module Units : sig type metres type feet end = struct type metres = int type feet = int end
module Store = struct let cell = ref None end

let decide (proof : (Units.metres, Units.feet) equal) (m : Units.metres) (f : Units.feet) =
  match proof with
  | Same ->
    let either = if true then m else f in
    let module Checked : module type of struct let cell = ref (Some either) end = Store in
    ()
