"""The fleet's tables: rules, locomotives, past repairs and mileage."""
