// Lowering of classes and objects, on stdlib/camlinternalOO.mli.
//
// A class is a block of two functions. CLASS_EXTEND adds its members to a table, its own or an
// heir's, and returns its *constructor* for that table: a function of an object and of the class's
// parameters, which sets the instance variables. Given () for the object, it makes one first and
// runs the initializers last. CLASS_CONSTRUCTOR is the constructor for the class's own table.
//
// Methods are shared by all the objects of a table, so they capture nothing that differs between
// them: such variables get hidden slots in the object.
#pragma once
#include "compiler/lower/emit.h"
#include "compiler/typing/tree/typed_class.h"

enum { CLASS_CONSTRUCTOR, CLASS_EXTEND, CLASS_FIELD_COUNT };
enum { FIRST_METHOD_SLOT = 2 };

// classes.c

// Binds the classes' identifiers.
void lower_classes(Lowerer *lower, Block *block, const TypedItem *item);
Core *lower_immediate_object(Lowerer *lower, const TypedExpr *expr);

// objects.c

// Calls to a method and to `new` take their first arguments at once.
Core *lower_send(Lowerer *lower, const TypedExpr *expr);
Core *lower_new(Lowerer *lower, const TypedExpr *expr);
Core *lower_instance_variable(Lowerer *lower, const TypedExpr *expr);
Core *lower_override(Lowerer *lower, const TypedExpr *expr);

// `owner` is an ObjectScope, whose methods are slots, or an ancestor, whose methods are closures.
void object_set_method(Lowerer *lower, const void *owner, Name name, CoreVar *var);
CoreVar *object_method(const Lowerer *lower, const void *owner, Name name);

Core *object_get(Lowerer *lower, Core *object, CoreVar *slot);
Core *object_set(Lowerer *lower, CoreVar *object, CoreVar *slot, Core *value);
Core *object_library(Lowerer *lower, const char *function, CoreVec arguments, Span span);
