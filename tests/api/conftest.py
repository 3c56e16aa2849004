import pytest
from django.test import Client

from depots.access import access_to
from maintenance.api.tokens import issue_token


class Caller:
    def __init__(self, secret):
        self.secret = secret
        self.client = Client(
            headers={"authorization": f"Bearer {secret}"}, enforce_csrf_checks=True
        )

    def get(self, path, **query):
        return self.client.get(f"/api/v1{path}", query)

    def post(self, path, **body):
        return self.client.post(f"/api/v1{path}", body, content_type="application/json")

    def patch(self, path, **body):
        return self.client.patch(f"/api/v1{path}", body, content_type="application/json")

    def put(self, path, **body):
        return self.client.put(f"/api/v1{path}", body, content_type="application/json")


@pytest.fixture
def api_of():
    def caller(user, may_write=True):
        access = access_to(user.memberships.get().depot_id, user)
        return Caller(issue_token(access, "test", may_write=may_write))

    return caller
