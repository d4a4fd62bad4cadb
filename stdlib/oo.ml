let copy = CamlinternalOO.copy

external id : < .. > -> int = "%field1"

let new_method = CamlinternalOO.public_method_label
let public_method_label = CamlinternalOO.public_method_label
