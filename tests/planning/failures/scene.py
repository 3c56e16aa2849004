from maintenance.planning.failures import services
from maintenance.planning.failures.register import failure_of
from maintenance.planning.orders.models import WorkOrder


def as_failure(order, **more):
    WorkOrder.objects.filter(pk=order.pk).update(work_class="failure", **more)
    return stored(order)


def stored(order):
    return failure_of(WorkOrder.objects.get(pk=order.pk))


def explained(access, failure):
    return services.describe(access, failure, cause="螺栓松脱", responsibility="柴组装")


def with_action(access, failure, **facts):
    usual = {"text": "普查", "owner": "技术科", "deadline": access.depot.today()}
    return services.add_action(access, failure, **usual | facts)
