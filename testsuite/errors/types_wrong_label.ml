let pad ~width text = String.make width ' ' ^ text
let _ = pad ~widht:3 "x"
