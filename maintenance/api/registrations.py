from depots.people import KEY_REVOKERS
from maintenance.api.tokens import revoke_tokens_of

KEY_REVOKERS.register("api", revoke_tokens_of)
