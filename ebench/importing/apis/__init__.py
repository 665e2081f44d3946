"""A product's real tools, from OpenAPI, OpenAI function definitions or an MCP tool list."""

from ebench.importing.apis.enums import with_enums
from ebench.importing.apis.operations import Api
from ebench.importing.apis.reading import read_api
from ebench.importing.apis.writing import with_tools

__all__ = ["Api", "read_api", "with_enums", "with_tools"]
