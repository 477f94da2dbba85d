"""{numref}, made quick, and able to point at a subsection."""

from contextlib import suppress
from functools import cache

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.builders import Builder
from sphinx.domains.std import StandardDomain
from sphinx.environment import BuildEnvironment


class Domain(StandardDomain):
    def __init__(self, env: BuildEnvironment) -> None:
        super().__init__(env)
        # Filled only once every page is read, and never saved, so it cannot go stale.
        self.targets = cache(lambda page: env.get_doctree(page).ids)

    def resolve_xref(
        self,
        env: BuildEnvironment,
        fromdocname: str,
        builder: Builder,
        typ: str,
        target: str,
        node: addnodes.pending_xref,
        contnode: nodes.Element,
    ) -> nodes.Element | None:
        """Sphinx would load the target's page anew for each link, which doubles a rebuild."""
        if typ == "numref":
            with suppress(LookupError, TypeError, ValueError):  # Sphinx then says what is wrong.
                page, anchor, name = self.labels[target]
                found = self.targets(page)[anchor]
                kind = self.get_enumerable_node_type(found)
                parts = self.get_fignumber(env, builder, kind, page, found) if kind else None
                if parts is not None:  # It is empty for a section that LaTeX will number.
                    form = node.astext() if node["refexplicit"] else env.config.numfig_format[kind]
                    number = ".".join(map(str, parts))
                    has_fields = "{number}" in form
                    text = form.format(name=name, number=number) if has_fields else form % number
                    options = {"nodeclass": addnodes.number_reference, "title": form}
                    return self.build_reference_node(
                        fromdocname, builder, page, anchor, text, typ, **options
                    )
        return super().resolve_xref(env, fromdocname, builder, typ, target, node, contnode)

    def get_fignumber(
        self, env: BuildEnvironment, builder: Builder, kind: str, page: str, node: nodes.Element
    ) -> tuple[int, ...] | None:
        """A subsection has its section's number, where Sphinx would leave a bare "%s"."""
        number = super().get_fignumber(env, builder, kind, page, node)
        if number is None and isinstance(node.parent, nodes.section):
            return self.get_fignumber(env, builder, kind, page, node.parent)
        return number


def setup(app: Sphinx) -> None:
    app.add_domain(Domain, override=True)
