from typing import Any

from django.db.models import Model


def references(model: type[Model]) -> list[tuple[type[Model], str]]:
    """Every foreign key to `model`, in any app: the model that has it, and the field's name."""
    relations: Any = model._meta.get_fields(include_hidden=True)
    return [
        (relation.related_model, relation.field.name)
        for relation in relations
        if relation.auto_created and (relation.one_to_many or relation.one_to_one)
    ]
