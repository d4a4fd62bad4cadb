open CamlinternalFormatBasics
open CamlinternalPrint

let kfprintf continue channel (Format (fmt, _)) =
  let finish pieces =
    output_acc channel pieces;
    continue channel
  in
  make_printf finish End_of_acc fmt

let kbprintf continue buffer (Format (fmt, _)) =
  let finish pieces =
    bufput_acc buffer pieces;
    continue buffer
  in
  make_printf finish End_of_acc fmt

let ksprintf continue (Format (fmt, _)) =
  make_printf (fun pieces -> continue (string_of_acc pieces)) End_of_acc fmt

let[@cria.keeps_caller] sprintf (Format (fmt, _)) = make_printf string_of_acc End_of_acc fmt
let[@cria.keeps_caller] fprintf channel (Format (fmt, _)) =
  make_printf (output_acc channel) End_of_acc fmt
let[@cria.keeps_caller] bprintf buffer (Format (fmt, _)) =
  make_printf (bufput_acc buffer) End_of_acc fmt
let[@cria.keeps_caller] printf format = fprintf stdout format
let[@cria.keeps_caller] eprintf format = fprintf stderr format
let ikfprintf continue out (Format (fmt, _)) = make_iprintf continue out fmt
let ifprintf out format = ikfprintf ignore out format
let ikbprintf = ikfprintf
let ibprintf = ifprintf
let kprintf = ksprintf
