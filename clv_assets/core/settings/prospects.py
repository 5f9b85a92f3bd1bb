"""People who might have become customers."""

from typing import Self

from pydantic import Field, model_validator

from clv_assets.core.settings.inputs import Source

STAGES = ["awareness", "interest", "consideration", "intent", "evaluation", "purchase"]


class Prospects(Source):
    """One row a prospect, whether or not they converted. Columns that are not mapped are attributes."""

    prospect_id: str | None = Field(None, description="The column that identifies the prospect. Default: the row.")
    customer_id: str | None = Field(None, description="The id that a converted prospect has as a customer.")
    converted: str | None = Field(None, description="A yes-or-no column. Default: the last `stage` was reached.")
    value: str | None = Field(None, description="What those who converted were worth, or a yes-or-no outcome.")
    conversion_features: list[str] = Field([], description="What is known beforehand and may explain converting.")
    value_features: list[str] = Field([], description="What may explain `value`. Leave out one of the above.")
    stage: str | None = Field(None, description="The column with the furthest stage that the prospect reached.")
    stages: list[str] = Field(STAGES, min_length=2, description="The funnel's stages, in order.")
    referred_by: str | None = Field(None, description="The column with the id of the customer who referred them.")

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if len({stage.casefold() for stage in self.stages}) < len(self.stages):
            raise ValueError("stages names a stage twice")
        outcomes = {self.converted, self.value, self.stage}
        for setting in ("conversion_features", "value_features"):
            if leaked := sorted(outcomes.intersection(getattr(self, setting)), key=str):
                raise ValueError(f'{setting} holds "{leaked[0]}", which is an outcome. List what is known beforehand')
        return self
