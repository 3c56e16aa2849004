def submit(page, **changes):
    """Post the preview's form as it stands, with these changes."""
    fields = {field.name: field.value() for field in page.context["form"] if field.value()}
    return page.client.post(page.request["PATH_INFO"], fields | changes, follow=True)
