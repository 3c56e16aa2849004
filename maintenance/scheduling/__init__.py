"""Due dates, the priority W and the plan solver on plain values."""
