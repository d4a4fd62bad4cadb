type 'a phantom = int
type _ t = Wrap : 'a -> 'a phantom t
