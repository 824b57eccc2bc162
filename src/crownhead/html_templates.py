"""HTML from Jinja2 templates, with every value escaped unless it is marked as safe."""

import functools

import jinja2


def render_template(package: str, name: str, /, **values: object) -> str:
    """Render the template `name` from the `templates` directory of `package`."""
    return _get_environment(package).get_template(name).render(values)


@functools.cache
def _get_environment(package: str) -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader(package),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
