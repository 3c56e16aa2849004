"""What needs a person: `causes` finds it, `services` stores it, and `wording` says it."""
