"""Code that runs in Lambda during a deploy. It may import only the standard library and boto3."""
