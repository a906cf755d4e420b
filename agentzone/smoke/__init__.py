"""The checks that follow a deploy: the same code for `local` and for AWS."""
