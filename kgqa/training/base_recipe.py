"""What all recipes share. A recipe's settings stand in groups, and no two groups use the same name for a setting."""

from dataclasses import is_dataclass
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator

from kgqa.model.variants import VARIANTS

Count = Annotated[int, Field(strict=True, gt=0)]
CountOrZero = Annotated[int, Field(strict=True, ge=0)]
Positive = Annotated[float, Field(strict=True, gt=0)]
NonNegative = Annotated[float, Field(strict=True, ge=0)]
Share = Annotated[float, Field(strict=True, ge=0, le=1)]


class Group(BaseModel):
    """Settings that belong together. In a recipe file, a group is a table."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class BaseRecipe(Group):
    """Everything that decides what training produces."""

    name: str
    description: str = ""
    seed: CountOrZero = 0
    encoder: str
    encoder_revision: str
    parser: str = "shipped"
    variants: tuple[str, ...]
    examples: tuple[str, ...] = ()  # questions for the page; multiple choice writes "question | choice | choice"

    @field_validator("variants")
    @classmethod
    def _check_variants(cls, variants: tuple[str, ...]) -> tuple[str, ...]:
        if "full" not in variants or not set(variants) <= set(VARIANTS):
            raise ValueError(f"it must include full, and be among: {', '.join(VARIANTS)}")
        return variants

    @classmethod
    def groups(cls) -> dict[str, str | None]:
        """The name of each setting's group, or None for a setting that stands outside the groups."""
        groups: dict[str, str | None] = {}
        for name, field in cls.model_fields.items():
            is_group = isinstance(field.default, Group) or is_dataclass(field.default)
            groups |= dict.fromkeys(vars(field.default), name) if is_group else {name: None}
        return groups

    @classmethod
    def from_settings(cls, **settings: Any) -> Self:
        """Make a recipe from settings that are given by their own names, without their groups."""
        groups = cls.groups()
        nested: dict[str, Any] = {}
        for name, value in settings.items():
            (nested.setdefault(group, {}) if (group := groups.get(name)) else nested)[name] = value
        return cls.model_validate(nested)

    def settings(self) -> dict[str, Any]:
        """Every setting by its own name."""
        return {name: getattr(getattr(self, group) if group else self, name) for name, group in self.groups().items()}

    def with_settings(self, **changes: Any) -> Self:
        """A copy in which these settings differ."""
        return self.from_settings(**self.settings() | changes)

    def numeric_settings(self) -> dict[str, float]:
        """The settings that a manifest records. They include no path of the machine that trained it."""
        return {name: value for name, value in self.settings().items() if isinstance(value, int | float)}
