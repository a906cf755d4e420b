from constructs_lib.tool_schema import gateway_schema


def test_constraints_move_into_descriptions_at_every_depth():
    schema = {
        "type": "object",
        "title": "Arguments",
        "additionalProperties": False,
        "required": ["lines"],
        "properties": {
            "size": {"type": "string", "description": "The size.", "enum": ["S", "M"], "default": "M"},
            "lines": {
                "type": "array",
                "maxItems": 3,
                "items": {"type": "object", "properties": {"count": {"type": "integer", "minimum": 1}}},
            },
        },
    }
    assert gateway_schema(schema) == {
        "type": "object",
        "required": ["lines"],
        "properties": {
            "size": {"type": "string", "description": 'The size. (enum: ["S", "M"], default: "M")'},
            "lines": {
                "type": "array",
                "description": "(maxItems: 3)",
                "items": {
                    "type": "object",
                    "properties": {"count": {"type": "integer", "description": "(minimum: 1)"}},
                },
            },
        },
    }


def test_an_argument_may_be_named_like_a_keyword():
    arguments = {name: {"type": "string"} for name in ("title", "type", "enum", "description")}
    assert gateway_schema({"type": "object", "properties": arguments})["properties"] == arguments
