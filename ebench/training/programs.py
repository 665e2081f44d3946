"""A witness as a solver would have written it: without the switches that the gates need."""

import ast

from ebench.environment.user_tools import SUBMIT_ANSWER
from ebench.sandbox.parsing import parse


def as_shown(code: str) -> str:
    """It ends by printing what the closing message will say."""
    tree = _Folder().visit(parse(code))
    used = {
        node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
    }
    tree.body = [
        node
        for node in tree.body
        if not (isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) in {"slip", "me", "now"} - used)
    ]
    match tree.body[-1]:
        case ast.Expr(ast.Call(ast.Name(tool), [], [ast.keyword("answer", answer)])) if tool == SUBMIT_ANSWER:
            tree.body[-1] = ast.Assign([ast.Name("answer")], answer)
            tree.body += parse(f"{SUBMIT_ANSWER}(answer=answer)\nprint(answer)").body
        case _:
            tree.body += parse("print('done')").body
    return ast.unparse(ast.fix_missing_locations(tree))


class _Folder(ast.NodeTransformer):
    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        match node:
            case ast.Compare(ast.Name("slip"), [ast.Eq() | ast.NotEq() as test], [ast.Constant(str())]):
                return ast.Constant(isinstance(test, ast.NotEq))
            case ast.Compare(ast.Compare() as left, [ast.NotEq()], [ast.Constant(False)]):
                return left
        return node

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        self.generic_visit(node)
        match node:
            case ast.BoolOp(ast.And(), [first, ast.Constant(True)]):
                return first
        return node

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        self.generic_visit(node)
        return (
            (node.body if node.test.value else node.orelse) if isinstance(node.test, ast.Constant) else node
        )

    def visit_If(self, node: ast.If) -> ast.stmt | list[ast.stmt]:
        self.generic_visit(node)
        if not isinstance(node.test, ast.Constant):
            return node
        return (node.body if node.test.value else node.orelse) or ast.Pass()
