from gateway_tool import Result, Target

handler = Target()


@handler.tool
def count_words(user: str, text: str) -> Result:
    """`user` is the verified caller, and `text` has passed the schema in tools.yaml."""
    return {"words": len(text.split())}
