# ipupyc-test: no-stress
"""The module `ast`, and compiling a tree that the program has changed."""

import ast

print(ast.literal_eval("{1: (2.5, -3j), 'k': [b'x', None, {True}]}"))
print(ast.dump(ast.parse("a[0] = f(b, c=1)"), include_attributes=True))
print(ast.Name("x").id, ast.Return().value, ast.BinOp._fields, isinstance(ast.Add(), ast.operator))


class Doubler(ast.NodeTransformer):
    def visit_Constant(self, node):
        return ast.Constant(2 * node.value)


tree = ast.fix_missing_locations(Doubler().visit(ast.parse("(1 + 2) * 3", mode="eval")))
print(ast.unparse(tree), eval(compile(tree, "doubled", "eval")))
