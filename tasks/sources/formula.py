"""A series that is computed from others. The formula is parsed, and never run as Python."""

import ast
import operator
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import AfterValidator

from regimewatch.tasks.errors import InputError
from regimewatch.tasks.settings.base import nearest
from regimewatch.tasks.sources.base import Source
from regimewatch.tasks.sources.operations import FUNCTIONS, combine

LONGEST = 500  # characters
MOST_LAG = 10_000
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


def parse(text: str) -> ast.expr:
    """The formula's tree. Raises ValueError unless all of it is understood."""
    if len(text) > LONGEST:
        raise ValueError(f"it is over {LONGEST} characters. Give its parts names of their own.")
    try:
        tree = ast.parse(" ".join(text.strip().splitlines()), mode="eval").body
    except (SyntaxError, RecursionError, MemoryError) as error:
        raise ValueError(f"{text!r} is not a formula: {getattr(error, 'msg', error)}.") from None
    if not list(_names(tree)):
        raise ValueError("it names no series.")
    return tree


def _names(node: ast.expr) -> Iterator[str]:
    """The series that a part of a formula uses. Walking it also checks it."""
    match node:
        case ast.Name(id=name) | ast.Constant(value=str(name)):
            yield name
        case ast.Constant(value=value) if type(value) in (int, float) and abs(value) < 1e300:  # type: ignore[arg-type]
            pass
        case ast.UnaryOp(op=ast.USub() | ast.UAdd(), operand=operand):
            yield from _names(operand)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            yield from (*_names(left), *_names(right))
        case ast.Call(func=ast.Name(id=name)) if name not in FUNCTIONS:
            raise ValueError(f"there is no function {name!r}. {nearest(name, FUNCTIONS)}")
        case ast.Call(func=ast.Name(id=name), args=[series, *rest], keywords=[]):
            if not (used := list(_names(series))) or (rest and name != "lag"):
                raise ValueError(f"{name} takes one series, unlike {ast.unparse(node)}.")
            if rest and not _is_lag(rest):
                raise ValueError(f"lag takes a series and a whole number from 0 to {MOST_LAG:,}.")
            yield from used
        case _:
            raise ValueError(
                f"{ast.unparse(node)} is not understood. A formula has series, numbers, "
                f"+ - * / and {', '.join(FUNCTIONS)}."
            )


def _is_lag(rest: list[ast.expr]) -> bool:
    match rest:
        case [ast.Constant(value=int(count))]:
            return count <= MOST_LAG
    return False


def evaluate(node: Any, inputs: Mapping[str, pd.Series]) -> Any:
    """The series or number that a checked part of a formula stands for."""
    match node:
        case ast.Name(id=name) | ast.Constant(value=str(name)):
            return inputs[name]
        case ast.Constant():
            return np.float64(node.value)  # type: ignore[arg-type]
        case ast.UnaryOp():
            return evaluate(node.operand, inputs) * (-1 if isinstance(node.op, ast.USub) else 1)
        case ast.BinOp():
            sides = (evaluate(side, inputs) for side in (node.left, node.right))
            result = combine(_OPERATORS[type(node.op)], *sides)
        case _:
            series = evaluate(node.args[0], inputs)
            try:
                result = FUNCTIONS[node.func.id](series, *(each.value for each in node.args[1:]))
            except InputError as error:
                raise InputError(f"{ast.unparse(node)} {error}.") from None
    if not isinstance(result, pd.Series):
        return result
    if (result := result[np.isfinite(result)]).empty:
        raise InputError(f"No date has all that {ast.unparse(node)} needs.")
    return result


class Computed(Source):
    """A source that a formula stands behind."""

    remote: ClassVar = False

    @property
    def tree(self) -> ast.expr:
        """The formula, checked."""
        raise NotImplementedError

    @property
    def inputs(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(_names(self.tree)))

    def derive(self, inputs: Mapping[str, pd.Series]) -> pd.Series:
        return evaluate(self.tree, inputs)


class FormulaSource(Computed):
    """Such as `formula = "log(gold)"`."""

    key: ClassVar = "formula"

    formula: Annotated[str, AfterValidator(lambda text: ast.unparse(parse(text)))]

    @property
    def tree(self) -> ast.expr:
        return ast.parse(self.formula, mode="eval").body

    @property
    def recipe(self) -> str:
        return f"{self.key} {self.formula}"
