external id : 'a -> 'a = "%identity"

exception Finally_raised of exn

let const x _ = x
let compose outer inner x = outer (inner x)
let flip f x y = f y x
let negate test x = not (test x)

let () =
  Printexc.register_printer (function
    | Finally_raised cause -> Some ("Fun.Finally_raised: " ^ Printexc.to_string cause)
    | _ -> None)

let clean_up (finally : unit -> unit) =
  try finally ()
  with cause ->
    let backtrace = Printexc.get_raw_backtrace () in
    Printexc.raise_with_backtrace (Finally_raised cause) backtrace

let protect ~finally work =
  match work () with
  | outcome ->
      clean_up finally;
      outcome
  | exception failure ->
      let backtrace = Printexc.get_raw_backtrace () in
      clean_up finally;
      Printexc.raise_with_backtrace failure backtrace
