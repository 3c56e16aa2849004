"""Failures in service (机破): what they cost traffic, why, and what is done about it."""
