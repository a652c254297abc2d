"""What the report on a run and the report on a field share, beside `report.css`."""

import jinja2
import pandas as pd


def environment(package: str) -> jinja2.Environment:
    """For the `templates` folder of a package. Every value is escaped."""
    found = jinja2.Environment(
        loader=jinja2.PackageLoader(package),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    found.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    found.tests["known"] = pd.notna
    return found
