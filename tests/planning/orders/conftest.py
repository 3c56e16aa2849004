import pytest


@pytest.fixture
def post(client_of):
    def take_step(access, order, step, **fields):
        data = {f"{step}-{name}": value for name, value in fields.items()}
        data |= {"step": step, "edition": order.edition}
        return client_of(access.user).post(order.get_absolute_url(), data)

    return take_step
