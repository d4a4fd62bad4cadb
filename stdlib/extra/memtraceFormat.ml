let magic = 0xC1FC1FC1l
let max_packet = 32768
let header_size ~version = if version >= 3 then 68 else 66
let time_bits = 25
let kind_info = 0
let kind_location = 1
let kind_alloc = 2
let kind_promote = 3
let kind_collect = 4
let kind_short_alloc = 100
let max_short_length = 16
let cache_slots = 16384

module Recent = struct
  type 'a t = 'a list ref

  let capacity = 31
  let create () = ref []
  let index test recent = Option.value (List.find_index test !recent) ~default:capacity

  let use recent i =
    match List.drop i !recent with
    | [] -> invalid_arg "a name's index is past the end of its table"
    | entry :: older ->
        recent := (entry :: List.take i !recent) @ older;
        entry

  let insert recent make =
    let entry = make (List.nth_opt !recent (capacity - 1)) in
    recent := entry :: List.take (capacity - 1) !recent;
    entry
end

type state = {
  files : (string * string Recent.t) Recent.t;
  codes : int array;
  successors : int array;
  mutable stack : MemtraceEvents.Location_code.t array;
  mutable depth : int;
}

let fresh_state () =
  let table () = Array.make cache_slots 0 in
  { files = Recent.create (); codes = table (); successors = table (); stack = [||]; depth = 0 }

let add_file state name =
  Recent.insert state.files (function
    | Some (_, functions) -> (name, functions)
    | None -> (name, Recent.create ()))
