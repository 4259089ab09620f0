"""`http.auth`: the ways to log in."""

from typing import Annotated, Literal

from pydantic import Field

from webscraper_node.config.base import TAKES_SECRETS, ChosenBy, Settings
from webscraper_node.config.sections.headers import HeaderName

Secret = Annotated[str, TAKES_SECRETS]

_METHOD = Field(title="Method", description="How to log in.")
_FROM_ENVIRONMENT = "Write `${VAR}` to read it from the environment."


class BasicAuth(Settings, title="Basic authentication"):
    method: Annotated[Literal["basic"], _METHOD] = "basic"
    username: Secret = Field(title="User name", description="The account's name.")
    password: Secret = Field("", description=_FROM_ENVIRONMENT)


class BearerAuth(Settings, title="Bearer token"):
    method: Annotated[Literal["bearer"], _METHOD]
    token: Secret = Field(min_length=1, description=_FROM_ENVIRONMENT)


class ApiKeyAuth(Settings, title="API key"):
    method: Annotated[Literal["api_key"], _METHOD]
    key: Secret = Field(min_length=1, description=_FROM_ENVIRONMENT)
    name: HeaderName = Field(
        "X-API-Key", title="Sent as", description="The name of the header or the query parameter."
    )
    location: Literal["header", "query"] = Field("header", description="Where the key is sent.")


class OAuth2Auth(Settings, title="OAuth2 client credentials"):
    method: Annotated[Literal["oauth2"], _METHOD]
    token_url: Secret = Field(
        title="Token URL", description="Where tokens are issued. They are renewed as needed."
    )
    client_id: Secret = Field(description="The application's name at the provider.")
    client_secret: Secret = Field(description=_FROM_ENVIRONMENT)
    scope: str | None = Field(None, description="The scopes to ask for, with spaces between them.")
    audience: str | None = Field(None, description="Which API the token is for. Only some providers need it.")
    client_auth: Literal["header", "body"] = Field(
        "header", title="Client authentication", description="Where the provider wants the id and the secret."
    )


class FormAuth(Settings, title="Login form"):
    method: Annotated[Literal["form"], _METHOD]
    login_url: Secret = Field(title="Login page", description="The page that shows the site's login form.")
    username: Secret = Field("", title="User name", description="The account's name.")
    password: Secret = Field(min_length=1, description=_FROM_ENVIRONMENT)
    username_field: str | None = Field(
        None, title="User name field", description="The field's `name`, if the wrong one is picked."
    )
    fields: Annotated[dict[str, str], TAKES_SECRETS] = Field(
        {}, title="Further fields", description="Values for the form's other fields, by `name`."
    )


Auth = Annotated[
    BasicAuth | BearerAuth | ApiKeyAuth | OAuth2Auth | FormAuth, ChosenBy("method", default="basic")
]
