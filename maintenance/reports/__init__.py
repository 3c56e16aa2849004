"""How reliable the fleet is: rates per distance, the shop's record, and component lives."""
