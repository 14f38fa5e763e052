"""The scenario's JSON Schema, for editors."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from castle_sim.scenario.model import Scenario


class _WithoutFieldTitles(GenerateJsonSchema):
    """A title would only repeat its key, and editors show it in place of the description."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def json_schema() -> dict[str, Any]:
    """The schema that is published as assets/scenario.schema.json."""
    schema = Scenario.model_json_schema(schema_generator=_WithoutFieldTitles)
    return {"$schema": _WithoutFieldTitles.schema_dialect, **schema, "title": "castle-sim scenario"}
