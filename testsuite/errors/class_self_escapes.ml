let all = ref []
class c = object (self) initializer all := [ self ] end
