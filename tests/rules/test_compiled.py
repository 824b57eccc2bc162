"""Static checks of the template list and of the `KernelModule` subclasses. They compile no template."""

import ast
from pathlib import Path

import pytest

import crownhead
from crownhead.jit.cache import find_imports
from crownhead.rules.compiled import TEMPLATES


@pytest.fixture(scope="module")
def syntax_trees():
    """The syntax tree of every source module, by module name."""
    package_directory = Path(crownhead.__file__).parent
    return {
        ".".join(path.relative_to(package_directory.parent).with_suffix("").parts): ast.parse(
            path.read_bytes()
        )
        for path in package_directory.rglob("*.py")
    }


def get_imported_names(statements):
    """Map each name that a `from` import among `statements` binds to the dotted path of its value."""
    return {
        alias.asname or alias.name: f"{statement.module}.{alias.name}"
        for statement in statements
        if isinstance(statement, ast.ImportFrom)
        for alias in statement.names
    }


def get_global_names(tree):
    names = set(get_imported_names(tree.body))
    for statement in tree.body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            names.add(statement.name)
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            names.update(
                node.id
                for node in ast.walk(statement)
                if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
            )
    return names


def parse_kernel_module(class_node):
    """Return the class's template, and a map from each member to the expression that gives its type."""
    members = {}
    for node in ast.walk(class_node):
        match node:
            case ast.Assign(targets=[ast.Name(name)], value=ast.Call(ast.Name("staticmethod"), [value])):
                members[name] = value
            case ast.Assign(targets=[ast.Name(name)], value=value):
                members[name] = value
            case ast.AnnAssign(target=ast.Name(name), value=value):
                members[name] = value
    return f"crownhead.{members.pop('module').value}", members


@pytest.mark.slow
def test_every_listed_template_exists(syntax_trees):
    assert TEMPLATES - syntax_trees.keys() == set()


def test_only_templates_import_from_templates(syntax_trees):
    """Any other module would use the English constants in every variant."""
    for module, tree in syntax_trees.items():
        imports_rules = "crownhead.rules.compiled.RULES" in get_imported_names(tree.body).values()
        needs_specialization = imports_rules or not TEMPLATES.isdisjoint(find_imports(module))
        assert needs_specialization == (module in TEMPLATES), module


def test_kernel_modules_list_members_of_their_own_template(syntax_trees):
    subclasses = [
        (tree, node)
        for tree in syntax_trees.values()
        for node in tree.body
        if isinstance(node, ast.ClassDef) and "KernelModule" in map(ast.unparse, node.bases)
    ]
    assert subclasses
    for tree, class_node in subclasses:
        template, members = parse_kernel_module(class_node)
        imported_names = get_imported_names(ast.walk(tree))
        assert template in TEMPLATES, class_node.name
        assert members.keys() <= get_global_names(syntax_trees[template]), class_node.name
        for name, value in members.items():
            if value is not None:
                head, dot, attribute = ast.unparse(value).partition(".")
                assert imported_names[head] + dot + attribute == f"{template}.{name}", class_node.name
