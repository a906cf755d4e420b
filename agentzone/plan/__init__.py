"""What a deploy would add, change, destroy and cost."""
