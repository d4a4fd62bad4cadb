module Names = Map.Make (String)

type obj = Object of closure array [@@boxed]
and closure = Closure of Obj.t [@@boxed] [@@warning "-37"]

type label = int
type tag = int
type t

(* The methods of an object start with the number [n] of public ones, and with [2n + 2]. Then come
   [n] pairs of a closure and its tag, by rising tag, and then the private closures. *)
let first_slot = 2

type table = {
  mutable methods : closure array;
  mutable method_count : int;
  mutable size : int;
  mutable method_slots : int Names.t;
  mutable variable_slots : int Names.t;
  mutable initializers : (obj -> unit) list;
}

external of_int : int -> closure = "%identity"
external to_int : closure -> int = "%identity"
external set_identity : 'a -> 'a = "caml_set_oo_id" [@@noalloc]
external get_public_method : obj -> tag -> closure = "caml_get_public_method" [@@noalloc]

let public_method_label name =
  let hash = String.fold_left (fun hash c -> (hash * 223) + Char.code c) 0 name in
  let spare_bits = Sys.int_size - 31 in
  (hash lsl spare_bits) asr spare_bits

let create_table public_names =
  let public = Array.map (fun name -> (public_method_label name, name)) public_names in
  Array.sort (fun (a, _) (b, _) -> Int.compare a b) public;
  let method_count = first_slot + (2 * Array.length public) in
  let methods = Array.make method_count (of_int 0) and slots = ref Names.empty in
  methods.(0) <- of_int (Array.length public);
  methods.(1) <- of_int method_count;
  public
  |> Array.iteri (fun i (tag, name) ->
         let slot = first_slot + (2 * i) in
         methods.(slot + 1) <- of_int tag;
         slots := Names.add name slot !slots);
  {
    methods;
    method_count;
    size = 2;
    method_slots = !slots;
    variable_slots = Names.empty;
    initializers = [];
  }

let method_slot table name =
  match Names.find_opt name table.method_slots with
  | Some slot -> slot
  | None ->
      let slot = table.method_count in
      if slot = Array.length table.methods then
        table.methods <- Array.append table.methods (Array.make slot (of_int 0));
      table.method_count <- slot + 1;
      table.method_slots <- Names.add name slot table.method_slots;
      slot

let hidden_slot table =
  table.size <- table.size + 1;
  table.size - 1

let variable_slot table name =
  match Names.find_opt name table.variable_slots with
  | Some slot -> slot
  | None ->
      let slot = hidden_slot table in
      table.variable_slots <- Names.add name slot table.variable_slots;
      slot

let get_method table slot = table.methods.(slot)
let set_method table slot closure = table.methods.(slot) <- closure
let add_initializer table run = table.initializers <- table.initializers @ [ run ]

type names = int Names.t * int Names.t

let enter_parent table variables methods =
  let share find_slot =
    Array.fold_left (fun slots name -> Names.add name (find_slot table name) slots) Names.empty
  in
  let shared_variables = share variable_slot variables in
  let shared_methods = share method_slot methods in
  let names = (table.variable_slots, table.method_slots) in
  table.variable_slots <- shared_variables;
  table.method_slots <- shared_methods;
  names

let leave_parent table (variable_slots, method_slots) =
  table.variable_slots <- variable_slots;
  table.method_slots <- method_slots

let object_size table = table.size

let start_object table (self : obj) =
  Obj.set_field (Obj.repr self) 0 (Obj.repr table.methods);
  set_identity self

let rec run_each self = function
  | [] -> self
  | run :: others ->
      run self;
      run_each self others

let run_initializers table self = run_each self table.initializers
let copy original = set_identity (Obj.obj (Obj.dup (Obj.repr original)))

let[@inline never] search_method methods tag last_slot =
  let rec between low high =
    let middle = (low + high) / 2 in
    let slot = first_slot + (2 * middle) in
    let found = to_int (Array.unsafe_get methods (slot + 1)) in
    if found = tag || low >= high then slot
    else if found < tag then between (middle + 1) high
    else between low (middle - 1)
  in
  let slot = between 0 (to_int (Array.unsafe_get methods 0) - 1) in
  last_slot := slot;
  Array.unsafe_get methods slot

let[@inline] find_method (Object methods) (tag : tag) last_slot =
  let slot = !last_slot in
  if slot < to_int (Array.unsafe_get methods 1) && to_int (Array.unsafe_get methods (slot + 1)) = tag
  then Array.unsafe_get methods slot
  else search_method methods tag last_slot

let send self tag = (Obj.magic (get_public_method self tag) : obj -> t) self

type impl =
  | GetConst | GetVar | GetEnv | GetMeth | SetVar | AppConst | AppVar | AppEnv | AppMeth
  | AppConstConst | AppConstVar | AppConstEnv | AppConstMeth | AppVarConst | AppEnvConst
  | AppMethConst | MethAppConst | MethAppVar | MethAppEnv | MethAppMeth | SendConst | SendVar
  | SendEnv | SendMeth | Closure of closure
