"""One class of options for each method. Its defaults are the method's own.

`profiles.yaml` holds what each profile changes.
"""

from collections.abc import Mapping
from typing import Any, Self, get_args

from pydantic import BaseModel, ConfigDict, ValidationError

from hybridvec_nb.errors import InputError, suggestion


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def checked(cls, values: Mapping[str, Any], origin: str = "") -> Self:
        """An instance, or an `InputError` that names the first bad value, after its `origin`."""
        try:
            return cls(**values)
        except ValidationError as error:
            raise InputError(origin + cls._explain(error.errors()[0])) from None

    @classmethod
    def of(cls, settings: Self | None, /, **changes: Any) -> Self:
        """`settings`, or else the defaults, with `changes` checked and applied."""
        return cls.checked(dict(settings or {}) | changes)

    @classmethod
    def _explain(cls, problem: Any) -> str:
        *parents, name = map(str, problem["loc"])
        place = ".".join([*parents, name])
        if problem["type"] != "extra_forbidden":
            return f"{place} = {problem['input']!r} can't be used. {problem['msg']}."
        model: Any = cls
        for parent in parents:
            if parent.isdigit():  # a place in a tuple of sections
                model = get_args(model)[0]
            else:
                model = getattr(model.model_fields.get(parent), "annotation", model)
        return f"{place} is not a setting. {suggestion(name, getattr(model, 'model_fields', ()))}"
