from django.urls import path

from maintenance.planning.failures import views

# A failure goes by the id of its order.
urlpatterns = [
    path("failures/", views.failure_list, name="failures"),
    path("failures/<int:pk>/", views.failure_page, name="failure"),
    path("failures/<int:pk>/details/", views.describe, name="failure_details"),
    path("failures/<int:pk>/close/", views.close, name="failure_close"),
    path("failures/<int:pk>/reopen/", views.reopen, name="failure_reopen"),
    path("failures/<int:pk>/actions/new/", views.add_action, name="failure_action_new"),
    path("failures/<int:pk>/actions/<int:action_id>/", views.change_action, name="failure_action"),
    path(
        "failures/<int:pk>/actions/<int:action_id>/withdraw/",
        views.withdraw_action,
        name="failure_action_withdraw",
    ),
]
