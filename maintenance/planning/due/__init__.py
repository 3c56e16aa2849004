"""The due list: where each locomotive stands, beside the orders that will see to it."""
