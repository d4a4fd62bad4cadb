let say fmt = Printf.printf (fmt ^^ "\n")

class counter =
  let () = say "class defined" in
  let made = ref 0 in
  fun ?(step = 1) start ->
    let label = (incr made; Printf.sprintf "#%d" !made) in
    object (self)
      val mutable count = start
      val ratio = 0.5
      method private bump = count <- count + step
      method next = self#bump; count
      method label = label
      method scaled by = float count *. ratio *. by
      method reset = {< count = start >}
      initializer say "made %s" label
    end

class virtual shape name = object (self)
  val virtual sides : int
  method virtual area : float
  method describe = Printf.sprintf "%s with %d sides: %g" name sides self#area
end

class square side = object inherit shape "square" val sides = 4 method area = side *. side end
class labelled side = object
  inherit square side as super
  inherit counter ~step:10 5 as counting
  method! describe = super#describe ^ " " ^ counting#label
  initializer say "labelled"
end

(* A hidden member is not the heir's member of the same name. *)
class hiding : object method get : int end = object (self)
  val x = 1
  method private secret = 10
  method get = x + self#secret
end
class heir = object inherit hiding val x = "two" method secret = x end

class even n = object method next = new odd (n + 1) method n = n end
and odd n = object method next = new even (n + 1) method n = -n end

let adder base = object (outer)
  val mutable calls = 0
  method add x = calls <- calls + 1; base + x
  method inner = object method total = base + calls + outer#add 0 end
end

module Extend (P : sig class c : int -> object method get : int end end) = struct
  let make n = object inherit P.c n as super method! get = super#get + n end
end
module Hundred = Extend (struct class c n = object method get = 100 * n end end)

let () =
  let a = new counter 0 and make = new counter ~step:3 in
  let b = make 10 in
  ignore a#next;
  let copy = Oo.copy a in
  say "%d" a#next; say "%d" copy#next; say "%d" b#next; say "%d" b#reset#next;
  say "%s %s %g %b" a#label b#label (b#scaled 2.) (a = copy);
  let l = new labelled 3. in
  say "%s %d" l#describe l#next;
  say "%d %s" (new heir)#get (new heir)#secret;
  say "%d" (new even 1)#next#next#next#n;
  let x = adder 1 and y = adder 20 in
  say "%d" (x#add 1); say "%d" (y#add 2); say "%d" (List.hd (List.map y#add [ 5 ]));
  say "%d" (x#inner#total / 2);
  say "%d %d" (Hundred.make 2)#get (Hundred.make 3)#get;
  let get o = o#get in
  let many = object method a = 0 method b = 0 method get = 7 method z = 0 method y = 0 end in
  for _ = 1 to 2 do say "%d %d %d" (get many) (get (new hiding)) (get (new heir)) done
