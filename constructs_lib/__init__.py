"""CDK constructs, one per capability, usable in any stack."""
