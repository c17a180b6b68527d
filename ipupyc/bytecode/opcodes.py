"""The instruction set: the kinds of each opcode's operands. An opcode's number is its position.

Generated from the handlers in runtime/vm/interpreter by `make opcodes`.
"""

# ruff: noqa: E501
# fmt: off
OPERAND_KINDS: dict[str, tuple[str, ...]] = {
    "wide": (),  # () Give the next instruction 32-bit operands.
    "add": ("Target", "Register", "Register"),  # (result, left, right) Add.
    "add_constant": ("Target", "Register", "Constant"),  # (result, left, right) Add, with a constant on the right.
    "add_small": ("Target", "Register", "Small"),  # (result, left, right) Add, with a small int on the right.
    "await_value": ("Target", "Register"),  # (result, awaitable) Await.
    "bit_and": ("Target", "Register", "Register"),  # (result, left, right) Bit and.
    "bit_and_constant": ("Target", "Register", "Constant"),  # (result, left, right) Bit and, with a constant on the right.
    "bit_or": ("Target", "Register", "Register"),  # (result, left, right) Bit or.
    "bit_or_constant": ("Target", "Register", "Constant"),  # (result, left, right) Bit or, with a constant on the right.
    "bit_xor": ("Target", "Register", "Register"),  # (result, left, right) Bit xor.
    "bit_xor_constant": ("Target", "Register", "Constant"),  # (result, left, right) Bit xor, with a constant on the right.
    "build_dict": ("Target", "Run", "Count"),  # (result, first, count) Make a dict from keys and values in turn.
    "build_list": ("Target", "Run", "Count"),  # (result, first, count) Make a list.
    "build_set": ("Target", "Run", "Count"),  # (result, first, count) Make a set.
    "build_slice": ("Target", "Register", "Register", "Register"),  # (result, start, stop, step) Make a slice.
    "build_string": ("Target", "Run", "Count"),  # (result, first, count) Join the parts of an f-string.
    "build_tuple": ("Target", "Run", "Count"),  # (result, first, count) Make a tuple.
    "call": ("Target", "Register", "Run", "Count"),  # (result, callee, first, count) Call with a run of arguments. The first is skipped if it is empty.
    "call_0": ("Target", "Register"),  # (result, callee) Call with no arguments.
    "call_1": ("Target", "Register", "Register"),  # (result, callee, a) Call with one argument.
    "call_2": ("Target", "Register", "Register", "Register"),  # (result, callee, a, b) Call with two arguments.
    "call_3": ("Target", "Register", "Register", "Register", "Register"),  # (result, callee, a, b, c) Call with three arguments.
    "call_4": ("Target", "Register", "Register", "Register", "Register", "Register"),  # (result, callee, a, b, c, d) Call with four arguments.
    "call_keywords": ("Target", "Register", "Run", "Count", "Constant"),  # (result, callee, first, count, names) As `call`, where the last arguments have the given names.
    "call_method_0": ("Target", "Register", "Register"),  # (result, method, receiver) Call what `load_method` found, with no arguments.
    "call_method_1": ("Target", "Register", "Register", "Register"),  # (result, method, receiver, a) Call what `load_method` found, with one argument.
    "call_method_2": ("Target", "Register", "Register", "Register", "Register"),  # (result, method, receiver, a, b) Call what `load_method` found, with two arguments.
    "call_method_3": ("Target", "Register", "Register", "Register", "Register", "Register"),  # (result, method, receiver, a, b, c) Call what `load_method` found, with three arguments.
    "call_super": ("Target", "Register", "Register", "Register"),  # (result, callee, class_cell, instance) Call `super()` in a method.
    "call_unpacked": ("Target", "Register", "Register", "Register"),  # (result, callee, positional, keywords) Call with an iterable of arguments, and a dict of keywords or None.
    "check_bound": ("Register", "Constant"),  # (local, name) Raise UnboundLocalError if the register is empty.
    "compare": ("Target", "Register", "Register", "Count"),  # (result, left, right, relation) Compare. The relations, from 0, are < <= == != > >= is, is not, in, not in.
    "delete_attribute": ("Register", "Constant"),  # (owner, name) Delete an attribute.
    "delete_cell": ("Register", "Constant"),  # (cell, name) Delete a variable that lives in a cell.
    "delete_global": ("Constant",),  # (name) Delete a global.
    "delete_item": ("Register", "Register"),  # (container, key) Delete a subscript.
    "delete_name": ("Register", "Constant"),  # (namespace, name) Delete from a class's namespace.
    "dict_merge": ("Register", "Register", "Register"),  # (items, mapping, callee) Add a double-starred mapping to a call's keywords, none of which may come twice.
    "dict_update": ("Register", "Register"),  # (items, mapping) Add a double-starred mapping to a dict that is being built.
    "enter_with": ("Target", "Target", "Register", "Count"),  # (result, exit, manager, asynchronous) Look up a context manager's two methods, and call the first.
    "exit_with": ("Target", "Register", "Register"),  # (result, exit, exception) Call a context manager's exit method, with an exception or None.
    "floor_divide": ("Target", "Register", "Register"),  # (result, left, right) Floor divide.
    "floor_divide_constant": ("Target", "Register", "Constant"),  # (result, left, right) Floor divide, with a constant on the right.
    "for_next": ("Target", "Register", "Label"),  # (item, iterator, target) Load the next item and jump, or fall through if there is none.
    "format_value": ("Target", "Register", "Count"),  # (result, value, conversion) Format for an f-string. The conversions, from 0, are none, !s, !r and !a.
    "format_with_spec": ("Target", "Register", "Register", "Count"),  # (result, value, spec, conversion) Format for an f-string, with a format specification.
    "get_async_iterator": ("Target", "Register"),  # (result, iterable) Begin an `async for`.
    "get_async_next": ("Target", "Register"),  # (result, iterator) Get the awaitable for the next item of an `async for`.
    "get_attribute": ("Target", "Register", "Site"),  # (result, owner, site) Load an attribute.
    "get_item": ("Target", "Register", "Register"),  # (result, container, key) Subscript.
    "get_item_constant": ("Target", "Register", "Constant"),  # (result, container, key) Subscript with a constant.
    "get_iterator": ("Target", "Register"),  # (result, iterable) Begin a loop.
    "get_slice": ("Target", "Register", "Register", "Register"),  # (result, container, start, stop) Subscript with a slice that has no step.
    "import_from": ("Target", "Register", "Constant"),  # (result, module, name) Load a name from a module that was just imported.
    "import_name": ("Target", "Constant", "Constant", "Count"),  # (result, name, from_list, level) Import a module. With no from-list, the result is its top-level package.
    "import_star": ("Register",),  # (module) Copy a module's public names to the globals.
    "inplace_add": ("Target", "Register", "Register"),  # (result, left, right) Add in place.
    "inplace_add_constant": ("Target", "Register", "Constant"),  # (result, left, right) Add in place, with a constant on the right.
    "inplace_add_small": ("Target", "Register", "Small"),  # (result, left, right) Add in place, with a small int on the right.
    "inplace_bit_and": ("Target", "Register", "Register"),  # (result, left, right) Bit and in place.
    "inplace_bit_and_constant": ("Target", "Register", "Constant"),  # (result, left, right) Bit and in place, with a constant on the right.
    "inplace_bit_or": ("Target", "Register", "Register"),  # (result, left, right) Bit or in place.
    "inplace_bit_or_constant": ("Target", "Register", "Constant"),  # (result, left, right) Bit or in place, with a constant on the right.
    "inplace_bit_xor": ("Target", "Register", "Register"),  # (result, left, right) Bit xor in place.
    "inplace_bit_xor_constant": ("Target", "Register", "Constant"),  # (result, left, right) Bit xor in place, with a constant on the right.
    "inplace_floor_divide": ("Target", "Register", "Register"),  # (result, left, right) Floor divide in place.
    "inplace_floor_divide_constant": ("Target", "Register", "Constant"),  # (result, left, right) Floor divide in place, with a constant on the right.
    "inplace_matrix_multiply": ("Target", "Register", "Register"),  # (result, left, right) Matrix multiply in place.
    "inplace_modulo": ("Target", "Register", "Register"),  # (result, left, right) Modulo in place.
    "inplace_modulo_constant": ("Target", "Register", "Constant"),  # (result, left, right) Modulo in place, with a constant on the right.
    "inplace_multiply": ("Target", "Register", "Register"),  # (result, left, right) Multiply in place.
    "inplace_multiply_constant": ("Target", "Register", "Constant"),  # (result, left, right) Multiply in place, with a constant on the right.
    "inplace_power": ("Target", "Register", "Register"),  # (result, left, right) Power in place.
    "inplace_power_constant": ("Target", "Register", "Constant"),  # (result, left, right) Power in place, with a constant on the right.
    "inplace_shift_left": ("Target", "Register", "Register"),  # (result, left, right) Shift left in place.
    "inplace_shift_left_constant": ("Target", "Register", "Constant"),  # (result, left, right) Shift left in place, with a constant on the right.
    "inplace_shift_right": ("Target", "Register", "Register"),  # (result, left, right) Shift right in place.
    "inplace_shift_right_constant": ("Target", "Register", "Constant"),  # (result, left, right) Shift right in place, with a constant on the right.
    "inplace_subtract": ("Target", "Register", "Register"),  # (result, left, right) Subtract in place.
    "inplace_subtract_constant": ("Target", "Register", "Constant"),  # (result, left, right) Subtract in place, with a constant on the right.
    "inplace_subtract_small": ("Target", "Register", "Small"),  # (result, left, right) Subtract in place, with a small int on the right.
    "inplace_true_divide": ("Target", "Register", "Register"),  # (result, left, right) True divide in place.
    "inplace_true_divide_constant": ("Target", "Register", "Constant"),  # (result, left, right) True divide in place, with a constant on the right.
    "invert": ("Target", "Register"),  # (result, operand) Flip every bit.
    "jump": ("Label",),  # (target) Go on at the target.
    "jump_if_equal": ("Register", "Register", "Label"),  # (left, right, target) Jump if the comparison (equal) holds.
    "jump_if_equal_constant": ("Register", "Constant", "Label"),  # (left, right, target) Jump if the comparison (equal) holds, with a constant on the right.
    "jump_if_false": ("Register", "Label"),  # (value, target) Jump if the value is false.
    "jump_if_greater": ("Register", "Register", "Label"),  # (left, right, target) Jump if the comparison (greater) holds.
    "jump_if_greater_constant": ("Register", "Constant", "Label"),  # (left, right, target) Jump if the comparison (greater) holds, with a constant on the right.
    "jump_if_greater_equal": ("Register", "Register", "Label"),  # (left, right, target) Jump if the comparison (greater equal) holds.
    "jump_if_greater_equal_constant": ("Register", "Constant", "Label"),  # (left, right, target) Jump if the comparison (greater equal) holds, with a constant on the right.
    "jump_if_in": ("Register", "Register", "Label"),  # (item, container, target) Jump if the container holds the item.
    "jump_if_is": ("Register", "Register", "Label"),  # (left, right, target) Jump if the two are the same object.
    "jump_if_is_not": ("Register", "Register", "Label"),  # (left, right, target) Jump unless the two are the same object.
    "jump_if_less": ("Register", "Register", "Label"),  # (left, right, target) Jump if the comparison (less) holds.
    "jump_if_less_constant": ("Register", "Constant", "Label"),  # (left, right, target) Jump if the comparison (less) holds, with a constant on the right.
    "jump_if_less_equal": ("Register", "Register", "Label"),  # (left, right, target) Jump if the comparison (less equal) holds.
    "jump_if_less_equal_constant": ("Register", "Constant", "Label"),  # (left, right, target) Jump if the comparison (less equal) holds, with a constant on the right.
    "jump_if_none": ("Register", "Label"),  # (value, target) Jump if the value is None.
    "jump_if_not_equal": ("Register", "Register", "Label"),  # (left, right, target) Jump if the comparison (not equal) holds.
    "jump_if_not_equal_constant": ("Register", "Constant", "Label"),  # (left, right, target) Jump if the comparison (not equal) holds, with a constant on the right.
    "jump_if_not_in": ("Register", "Register", "Label"),  # (item, container, target) Jump unless the container holds the item.
    "jump_if_not_none": ("Register", "Label"),  # (value, target) Jump unless the value is None.
    "jump_if_true": ("Register", "Label"),  # (value, target) Jump if the value is true.
    "jump_unless_equal": ("Register", "Register", "Label"),  # (left, right, target) Jump unless the comparison (equal) holds.
    "jump_unless_equal_constant": ("Register", "Constant", "Label"),  # (left, right, target) Jump unless the comparison (equal) holds, with a constant on the right.
    "jump_unless_greater": ("Register", "Register", "Label"),  # (left, right, target) Jump unless the comparison (greater) holds.
    "jump_unless_greater_constant": ("Register", "Constant", "Label"),  # (left, right, target) Jump unless the comparison (greater) holds, with a constant on the right.
    "jump_unless_greater_equal": ("Register", "Register", "Label"),  # (left, right, target) Jump unless the comparison (greater equal) holds.
    "jump_unless_greater_equal_constant": ("Register", "Constant", "Label"),  # (left, right, target) Jump unless the comparison (greater equal) holds, with a constant on the right.
    "jump_unless_less": ("Register", "Register", "Label"),  # (left, right, target) Jump unless the comparison (less) holds.
    "jump_unless_less_constant": ("Register", "Constant", "Label"),  # (left, right, target) Jump unless the comparison (less) holds, with a constant on the right.
    "jump_unless_less_equal": ("Register", "Register", "Label"),  # (left, right, target) Jump unless the comparison (less equal) holds.
    "jump_unless_less_equal_constant": ("Register", "Constant", "Label"),  # (left, right, target) Jump unless the comparison (less equal) holds, with a constant on the right.
    "jump_unless_matches": ("Register", "Register", "Label"),  # (exception, classes, target) Jump unless an `except` clause catches the exception.
    "jump_unless_not_equal": ("Register", "Register", "Label"),  # (left, right, target) Jump unless the comparison (not equal) holds.
    "jump_unless_not_equal_constant": ("Register", "Constant", "Label"),  # (left, right, target) Jump unless the comparison (not equal) holds, with a constant on the right.
    "leave": (),  # () Return to native code. Only a boundary frame executes this.
    "list_append": ("Register", "Register"),  # (items, value) Add to a list that is being built.
    "list_extend": ("Register", "Register"),  # (items, iterable) Add a starred iterable to a list that is being built.
    "list_to_tuple": ("Target", "Register"),  # (result, items) Finish a tuple that was built as a list.
    "load_builtin": ("Target", "Constant"),  # (result, name) Load an original builtin, whatever the program has put in its place.
    "load_cell": ("Target", "Register", "Constant"),  # (result, cell, name) Load a variable that lives in a cell.
    "load_class_cell": ("Target", "Register", "Register", "Constant"),  # (result, namespace, cell, name) Load from a class's namespace, or else from an enclosing function's cell.
    "load_closure": ("Targets", "Count"),  # (first, count) Load the cells of the free variables.
    "load_constant": ("Target", "Constant"),  # (result, constant) Load a constant.
    "load_global": ("Target", "Site"),  # (result, site) Load a global, or else a builtin.
    "load_method": ("Target", "Target", "Register", "Site"),  # (method, receiver, owner, site) Load an attribute to call it. The receiver is left empty unless it must be passed.
    "load_name": ("Target", "Register", "Constant"),  # (result, namespace, name) Load from a class's namespace, or else a global or a builtin.
    "load_none": ("Target",),  # (result) Load None.
    "load_small": ("Target", "Small"),  # (result, number) Load a small int.
    "load_super_method": ("Target", "Target", "Register", "Register", "Register", "Site"),  # (method, receiver, callee, class_cell, instance, site) Load a method of `super()` without making the super object.
    "load_support": ("Target", "Constant"),  # (result, name) Load a helper from the module `_matching`, or else from `_ipupyc.support`.
    "logical_not": ("Target", "Register"),  # (result, operand) True for a false operand, and False for a true one.
    "make_cell": ("Update",),  # (local) Wrap the register's content, possibly empty, in a new cell.
    "make_function": ("Target", "Child", "Run", "Count"),  # (result, code, first, count) Make a function, given the cells of its free variables.
    "make_generator": (),  # () Move the frame into a new generator or coroutine, and return that.
    "matrix_multiply": ("Target", "Register", "Register"),  # (result, left, right) Matrix multiply.
    "modulo": ("Target", "Register", "Register"),  # (result, left, right) Modulo.
    "modulo_constant": ("Target", "Register", "Constant"),  # (result, left, right) Modulo, with a constant on the right.
    "move": ("Target", "Register"),  # (result, source) Copy a register.
    "multiply": ("Target", "Register", "Register"),  # (result, left, right) Multiply.
    "multiply_constant": ("Target", "Register", "Constant"),  # (result, left, right) Multiply, with a constant on the right.
    "negate": ("Target", "Register"),  # (result, operand) Unary minus.
    "positive": ("Target", "Register"),  # (result, operand) Unary plus.
    "power": ("Target", "Register", "Register"),  # (result, left, right) Power.
    "power_constant": ("Target", "Register", "Constant"),  # (result, left, right) Power, with a constant on the right.
    "raise_current": (),  # () Raise again the exception that is being handled.
    "raise_exception": ("Register",),  # (value) Raise an exception, or a new instance of a class.
    "raise_from": ("Register", "Register"),  # (value, cause) Raise with a cause.
    "reraise": ("Register",),  # (exception) Pass on a caught exception, with its traceback and context as they are.
    "return_none": (),  # () Return None.
    "return_value": ("Register",),  # (value) Return a value.
    "set_add": ("Register", "Register"),  # (items, value) Add to a set that is being built.
    "set_annotations": ("Register", "Register"),  # (function, values) Give a new function its annotations: a tuple of names and values in turn.
    "set_attribute": ("Register", "Site", "Register"),  # (owner, site, value) Assign an attribute.
    "set_defaults": ("Register", "Register"),  # (function, values) Give a new function the tuple of its defaults.
    "set_item": ("Register", "Register", "Register"),  # (container, key, value) Assign to a subscript.
    "set_keyword_defaults": ("Register", "Register"),  # (function, values) Give a new function the dict of its keyword-only defaults.
    "set_update": ("Register", "Register"),  # (items, iterable) Add a starred iterable to a set that is being built.
    "shift_left": ("Target", "Register", "Register"),  # (result, left, right) Shift left.
    "shift_left_constant": ("Target", "Register", "Constant"),  # (result, left, right) Shift left, with a constant on the right.
    "shift_right": ("Target", "Register", "Register"),  # (result, left, right) Shift right.
    "shift_right_constant": ("Target", "Register", "Constant"),  # (result, left, right) Shift right, with a constant on the right.
    "store_cell": ("Register", "Register"),  # (cell, value) Assign a variable that lives in a cell.
    "store_global": ("Site", "Register"),  # (site, value) Assign a global.
    "store_name": ("Register", "Constant", "Register"),  # (namespace, name, value) Assign in a class's namespace.
    "subtract": ("Target", "Register", "Register"),  # (result, left, right) Subtract.
    "subtract_constant": ("Target", "Register", "Constant"),  # (result, left, right) Subtract, with a constant on the right.
    "subtract_small": ("Target", "Register", "Small"),  # (result, left, right) Subtract, with a small int on the right.
    "true_divide": ("Target", "Register", "Register"),  # (result, left, right) True divide.
    "true_divide_constant": ("Target", "Register", "Constant"),  # (result, left, right) True divide, with a constant on the right.
    "unbind": ("Target",),  # (local) Empty a register.
    "unpack": ("Targets", "Count", "Register"),  # (first, count, source) Unpack a fixed number of items.
    "unpack_pair": ("Target", "Target", "Register"),  # (first, second, source) Unpack two items.
    "unpack_star": ("Targets", "Count", "Register", "Count"),  # (first, count, source, star) Unpack, gathering the spare items in a list for the starred target.
    "yield_from": ("Target", "Register"),  # (result, iterable) Yield all that an iterable does. The result is what it returns.
    "yield_value": ("Target", "Register"),  # (result, value) Yield. The result is what is then sent.
    "enter_native": (),  # () Try native code. Attaching that puts this in place of an instruction's opcode.
    "resume_native": (),  # () Go back to native code that waits for this frame. This too takes an opcode's place.
}

# These never go on to the instruction after them.
STOPS = {"jump", "leave", "raise_current", "raise_exception", "raise_from", "reraise", "return_none", "return_value", "enter_native", "resume_native"}
