"""What every result shares: it cannot be changed, and it shows itself as a heading and a table."""

from functools import cache, cached_property
from html import escape
from typing import Any, Self

import numpy as np
import pandas as pd

# The HTML classes that keep MathJax 2 and 3 from reading dollar signs in a label as TeX.
NO_MATH = "tex2jax_ignore mathjax_ignore"


def short(number: float) -> str:
    """Four significant digits, without rounding away a large number's whole part."""
    return f"{number:.0f}" if 1e4 <= abs(number) < 1e12 else f"{number:.4g}"


def p_text(p: float, digits: int = 3) -> str:
    """Write "p = 0.0167", or a bound for a p-value that is too small to store."""
    return "p < 1e-300" if p < 1e-300 else f"p = {p:.{digits}g}"


def counted(count: int, noun: str) -> str:
    """Write "1 row" or "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


class Frozen:
    """Each public attribute is set once, and its arrays are read-only."""

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_") and (name in vars(self) or hasattr(type(self), name)):
            raise AttributeError(f"A result cannot be changed. Call the method again for {name}.")
        vars(self)[name] = _locked(name, value)

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"A result cannot be changed, so {name} cannot be deleted.")

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Store attributes. Pickle calls this too, so an unpickled result is also locked."""
        vars(self).update({name: _locked(name, value) for name, value in state.items()})

    def __post_init__(self) -> None:
        self.__setstate__(vars(self))  # a dataclass goes round __setattr__

    def _with(self, **changes: Any) -> Self:
        """Return a copy with other values for some attributes."""
        kind: Any = type(self)
        other: Self = object.__new__(kind)
        vars(other).update(vars(self))
        for name in _worked_out(kind):  # from the old values, so it must be forgotten
            vars(other).pop(name, None)
        other.__setstate__(changes)
        return other


def _locked(name: str, value: Any) -> Any:
    if isinstance(value, np.ndarray) and name[0] != "_":
        value = value.view()  # so that the caller's own array stays writeable
        value.setflags(write=False)
    return value


@cache
def _worked_out(kind: Any) -> list[str]:
    return [name for name in dir(kind) if isinstance(getattr(kind, name, None), cached_property)]


class Tabular(Frozen):
    """A result that shows itself as a heading, over its ``summary()`` if it has one."""

    def _heading(self) -> str:
        raise NotImplementedError

    def _table(self) -> pd.DataFrame:
        table: pd.DataFrame = self.summary() if hasattr(self, "summary") else pd.DataFrame()
        return table

    def __repr__(self) -> str:
        table, style = self._styled()
        if table.empty:
            return self._heading()
        return f"{self._heading()}\n{table.to_string(max_rows=20, min_rows=10, **style)}"

    def _repr_html_(self) -> str:
        table, style = self._styled()
        body = table.to_html(border=0, max_rows=20 if style["index"] else 10, **style)
        body = f"<p>{escape(self._heading())}</p>{'' if table.empty else body}"
        return f'<div class="{NO_MATH}">{body}</div>'

    def _styled(self) -> tuple[pd.DataFrame, dict[str, Any]]:
        table = self._table().rename_axis(columns=None)
        is_labelled = not table.index.equals(pd.RangeIndex(len(table)))
        formats = {"p_value": lambda p: p_text(p, 4).removeprefix("p ").removeprefix("= ")}
        return table, {"float_format": short, "formatters": formats, "index": is_labelled}
