"""connections.yaml: named connections."""

from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, RootModel, model_validator

from webscraper_node.config.base import ChosenBy, Settings, matching, setting_error
from webscraper_node.config.variables import expand_plain

CONNECTIONS_FILES = ("connections.yaml", "connections.yml")

_Endpoint = Annotated[str, matching(r"(?i)(https?://|\$\{).+|", "write it like https://s3.example.com")]


class S3Connection(Settings, title="S3"):
    type: Literal["s3"] = Field(description="The kind of connection.")
    region: str | None = Field(None, description="Such as eu-west-1.")
    endpoint_url: _Endpoint | None = Field(
        None, title="Endpoint", description="For stores other than Amazon's."
    )
    access_key_id: str | None = Field(None, description="Without the keys, AWS's usual credentials apply.")
    secret_access_key: str | None = Field(None, description="Write `${VAR}` to read it from the environment.")
    session_token: str | None = Field(None, description="For temporary credentials.")
    profile: str | None = Field(None, description="A profile of the AWS configuration files.")

    @model_validator(mode="after")
    def _has_both_keys_or_neither(self) -> Self:
        if bool(self.access_key_id) != bool(self.secret_access_key):
            absent = "secret_access_key" if self.access_key_id else "access_key_id"
            raise setting_error((absent,), "is missing; give both keys, or neither")
        return self


class SqlConnection(Settings, title="SQL database"):
    type: Literal["sql"] = Field(description="The kind of connection.")
    url: str = Field(
        min_length=1,
        title="URL",
        description="A SQLAlchemy URL, such as `postgresql://etl:${DB_PASSWORD}@db/analytics`, "
        "`duckdb:///local.duckdb` or `sqlite:///local.db`. A file's path starts at connections.yaml.",
    )


Connection = Annotated[S3Connection | SqlConnection, ChosenBy("type")]


class ConnectionsFile(RootModel):  # type: ignore[type-arg]  # a type argument would be built on import
    """Named connections, which nodes refer to."""

    model_config = ConfigDict(title="Connections", defer_build=True, hide_input_in_errors=True)

    root: dict[str, Connection]

    @model_validator(mode="before")
    @classmethod
    def _apply_plain_variables(cls, data: Any) -> Any:
        return expand_plain(data)
