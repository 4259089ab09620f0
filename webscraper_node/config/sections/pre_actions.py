"""`pre_actions`: SQL to run before the source is read."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from webscraper_node.config.base import Settings, matching, setting_error

_NAME = r'(?:[^\W\d][\w$]*|"[^":]+")'


class PreAction(Settings, title="Pre-action"):
    connection: str = Field(description="The name of a SQL connection.")
    sql: str | None = Field(None, title="SQL", description="One or more statements, sent as typed.")
    procedure: (
        Annotated[
            str,
            matching(
                rf"{_NAME}(\.{_NAME})*", "give only the procedure's name, and put the rest in arguments"
            ),
        ]
        | None
    ) = Field(None, title="Stored procedure", description="Its name, as in `etl.refresh_portfolio`.")
    arguments: list[str | bool | None] = Field(
        [], description="The procedure's arguments, in order. The database converts each to the right type."
    )
    ignore_errors: bool = Field(False, description="Continue the run if this action fails.")
    enabled: bool = Field(True, description="Turn it off to skip this action.")

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if bool(self.sql) == bool(self.procedure):
            raise ValueError("needs either sql or procedure; give exactly one")
        if self.arguments and self.sql:
            raise setting_error(("arguments",), "are for a procedure; write the values into the sql")
        return self
