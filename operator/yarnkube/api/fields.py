"""What the models share: their spelling, and the kinds of value that several of them hold."""

import re
from typing import Annotated, Literal

import durationpy
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, WithJsonSchema
from pydantic.alias_generators import to_camel

from yarnkube.api.quantities import NUMBER, SUFFIX
from yarnkube.core.acl import Acl

LABEL_NAME = r"[0-9a-zA-Z][0-9a-zA-Z_-]*"
PROBLEMS_SHOWN = 3


class Model(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        use_attribute_docstrings=True,
        extra="forbid",
        frozen=True,
        defer_build=True,
    )


def explain(error: ValidationError, root: str = "") -> str:
    """One line that names each field at fault."""
    problems = []
    for problem in error.errors()[:PROBLEMS_SHOWN]:
        path = root + "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"])
        message = problem["msg"].removeprefix("Value error, ")
        problems.append(f"{path.lstrip('.')}: {message}" if path else message)
    return "; ".join(problems)


def number_or_text(pattern: str, **bounds: float) -> WithJsonSchema:
    """YAML makes a number of `12.5` and text of `12.5%`, and people type both."""
    return WithJsonSchema({"type": ["number", "string"], "pattern": f"^({pattern})$", **bounds})


def spelt_as(pattern: str, examples: str) -> BeforeValidator:
    def check(value: object) -> str:
        if not re.fullmatch(pattern, str(value)):
            raise ValueError(f'"{value}" is not like {examples}')
        return str(value)

    return BeforeValidator(check)


def _seconds(value: object) -> object:
    if isinstance(value, str) and not re.fullmatch(NUMBER, value):
        try:
            return durationpy.from_str(value).total_seconds()
        except durationpy.DurationError:
            raise ValueError(f'"{value}" is not like 90, 1m30s or 2d') from None
    return value


_QUANTITY = f"{NUMBER}({SUFFIX})?"

Quantity = Annotated[str, spelt_as(_QUANTITY, "2, 500m or 64Gi"), number_or_text(_QUANTITY, minimum=0)]
Seconds = Annotated[
    float,
    Field(ge=0, le=10**10),
    BeforeValidator(_seconds),
    number_or_text(f"{NUMBER}|({NUMBER}(ms|s|m|h|d))+", minimum=0),
]
Fraction = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=0, le=2**31 - 1)]
Priority = Annotated[int, Field(ge=-(2**31), le=2**31 - 1)]
Time = Annotated[str, Field(json_schema_extra={"format": "date-time"})]
LabelName = Annotated[str, Field(pattern=f"^{LABEL_NAME}$", max_length=255)]
LabelChoice = Annotated[str, Field(pattern=f"^({LABEL_NAME})?$", max_length=255)]


class Principals(Model):
    users: list[str] = []
    """Kubernetes user names. `*` is everybody."""
    groups: list[str] = []
    """Kubernetes groups."""

    def acl(self) -> Acl:
        return Acl(frozenset(self.users), frozenset(self.groups))


class Condition(Model):
    type: str
    status: Literal["True", "False", "Unknown"]
    reason: str
    message: str = ""
    last_transition_time: Time
    observed_generation: int | None = None


Conditions = Annotated[
    list[Condition], Field(json_schema_extra={"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["type"]})
]
